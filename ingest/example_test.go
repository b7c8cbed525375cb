package ingest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spvdb/spvdb/ingest"
)

func ExampleRun() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	summary, err := ingest.Run(context.Background(), filepath.Join(dir, "spv.db"), []string{"../testdata/shaders"}, ingest.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(summary.Files, "files,", summary.Unreadable, "unreadable")
	// Output: 10 files, 0 unreadable
}
