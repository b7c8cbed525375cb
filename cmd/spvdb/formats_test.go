package main

import (
	"archive/tar"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func rowsOf(t *testing.T, dir, query string) []string {
	t.Helper()
	status, out := spvdb(dir, "query", "--format", "csv", query)
	require.Zero(t, status, out)
	return strings.Split(strings.TrimSpace(out), "\n")[1:]
}

func TestEachFormatsModulesAreReachedByTheirPaths(t *testing.T) {
	dir := t.TempDir()
	samples := packtest.Samples()
	samples.Write(t, filepath.Join(dir, "game"))
	status, out := spvdb(dir, "ingest", "game")
	require.Zero(t, status, out)

	reached := map[string]bool{}
	for _, row := range rowsOf(t, dir, "SELECT path, sha256 FROM files JOIN modules USING (module_id)") {
		path, hash, _ := strings.Cut(row, ",")
		file, _, _ := strings.Cut(path, "!/")
		reached[file] = true
		for _, x := range []string{path, "./game/" + path} { // in the database, and on disk
			status, out = spvdb(dir, "extract", x, "-o", "out.spv")
			require.Zero(t, status, out)
			assert.Equal(t, hash, fmt.Sprintf("%x", sha256.Sum256(spvtest.Read(t, filepath.Join(dir, "out.spv")))), x)
		}
	}
	assert.Len(t, reached, len(samples))
}

func TestWhatCannotBeOpenedFailsUntilItIsExcluded(t *testing.T) {
	rar, module := []byte("Rar!\x1a\x07\x01\x00"), spvtest.Compute()
	link := &tar.Header{Name: "link.spv", Typeflag: tar.TypeSymlink, Linkname: "a.spv"}
	dir := spvtest.Files{
		"game/old.rar": rar,
		"game/a.tar":   packtest.Tar(spvtest.Files{"a.spv": module, "b.spv": module, "c.rar": rar}, link),
	}.Write(t, t.TempDir())
	for _, command := range [][]string{{"ingest", "game"}, {"audit", "game", "--deny", "Float64"}} {
		status, out := spvdb(dir, command...)
		assert.Equal(t, 1, status, out)
		assert.Contains(t, out, "old.rar")
		assert.Contains(t, out, "a.tar!/c.rar")
		assert.Contains(t, out, "this is a RAR archive")

		status, out = spvdb(dir, append(command, "--exclude", "*.rar", "--exclude", "b.spv")...)
		assert.Zero(t, status, out)
	}
	const paths = "SELECT path FROM files ORDER BY path"
	assert.Equal(t, []string{"a.tar!/a.spv", "a.tar!/b.spv", "a.tar!/link.spv"}, rowsOf(t, dir, paths))

	status, out := spvdb(dir, "ingest", "game", "--exclude", "*.rar", "--exclude", "a.tar!/a.spv")
	assert.Zero(t, status, out)
	assert.Equal(t, []string{"a.tar!/b.spv"}, rowsOf(t, dir, paths))
}
