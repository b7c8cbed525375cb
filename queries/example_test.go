package queries_test

import (
	"context"
	"database/sql/driver"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/queries"
	"github.com/spvdb/spvdb/schema"
)

type printer struct{}

func (printer) Begin([]string) error { return nil }
func (printer) End() error           { return nil }

func (printer) Row(values []driver.Value) error {
	_, err := fmt.Println(values)
	return err
}

func ExampleQuery_Run() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "spv.db")
	if _, err := ingest.Run(ctx, path, []string{"../testdata/shaders"}, ingest.Options{}); err != nil {
		panic(err)
	}
	db, err := schema.Open(ctx, path, schema.OpenOptions{})
	if err != nil {
		panic(err)
	}
	defer db.Close()
	query := queries.Query{SQL: `SELECT path, size FROM files JOIN push_constants USING (module_id) WHERE size > :most`}
	if err := query.Run(ctx, db, map[string]string{"most": "64"}, printer{}); err != nil {
		panic(err)
	}
	// Output: [cull.comp.spv 100]
}
