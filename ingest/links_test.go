//go:build unix

package ingest_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestLinksAreFollowedOnceAndSpecialFilesSkipped(t *testing.T) {
	db := dbtest.New(t)
	dir := spvtest.Files{"sub/a.spv": shader(1), ".git/b.spv": shader(2)}.Write(t, db.Beside("top"))
	outside := spvtest.Files{"c.spv": shader(3)}.Write(t, t.TempDir())
	require.NoError(t, os.Symlink(outside, filepath.Join(outside, "loop")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe.spv"), 0o666))
	for link, target := range map[string]string{"file.spv": "sub/a.spv", "sub/up": "..", "outside": outside, "broken.spv": "absent", "db": db.Path} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, link)))
	}
	db.Ingest(ingest.Options{}, dir)
	db.Expect(listing, "top|broken.spv|NULL", "top|file.spv|1", "top|outside/c.spv|3", "top|sub/a.spv|1")
}
