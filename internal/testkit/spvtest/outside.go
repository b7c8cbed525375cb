package spvtest

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Env returns the value of a variable that names outside data, and skips the test without it.
func Env(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("%s is not set; see docs/development.md", name)
	}
	return value
}

// Shared returns the path of something among the Khronos files and expected results.
func Shared(t testing.TB, name string) string {
	t.Helper()
	return filepath.Join(Env(t, "SPVDB_SHARED"), name)
}

// Samples returns the folder of the samples corpus.
func Samples(t testing.TB) string {
	t.Helper()
	return Env(t, "SPVDB_SAMPLES")
}

// Corpus returns the folder of SPIRV-Database.
func Corpus(t testing.TB) string {
	t.Helper()
	return Env(t, "SPVDB_CORPUS")
}

// Peer returns the path of another project's program. Once peers are asked for, a missing one fails.
func Peer(t testing.TB, name string) string {
	t.Helper()
	for _, dir := range filepath.SplitList(Env(t, "SPVDB_PEERS")) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	t.Fatalf("%s is in no folder of SPVDB_PEERS", name)
	return ""
}

// Run runs a peer in dir, which must succeed, and returns its output.
func Run(t testing.TB, dir, name string, args ...string) string {
	t.Helper()
	var diagnostics bytes.Buffer
	cmd := exec.Command(Peer(t, name), args...)
	cmd.Dir, cmd.Stderr = dir, &diagnostics
	out, err := cmd.Output()
	require.NoError(t, err, "%v\n%s%s", cmd, out, &diagnostics)
	return string(out)
}

// packageDir is where the test started, before any test changed folder. Source paths would not
// do, as -trimpath takes them away.
var packageDir, _ = os.Getwd()

// Repo returns the path of a file of this project.
func Repo(name string) string {
	for dir := packageDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, name)
		}
	}
	panic("no go.mod above " + packageDir)
}

// Read returns a file's content.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return data
}

// Table returns the rows of a TSV file after its header, with "|" between the cells.
func Table(t testing.TB, path string) []string {
	t.Helper()
	rows := strings.Split(strings.ReplaceAll(strings.TrimSuffix(string(Read(t, path)), "\n"), "\t", "|"), "\n")[1:]
	require.NotEmpty(t, rows)
	return rows
}

// Modules lists every nth .spv file below dir.
func Modules(t testing.TB, dir string, nth int) (paths []string) {
	t.Helper()
	seen := 0
	require.NoError(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, ".spv") {
			if seen++; seen%nth == 0 {
				paths = append(paths, path)
			}
		}
		return err
	}))
	require.NotEmpty(t, paths)
	return paths
}

// Files is the content of a folder, by path.
type Files map[string][]byte

// Write writes the files below dir, and returns dir.
func (files Files) Write(t testing.TB, dir string) string {
	t.Helper()
	for name, data := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, data, 0o666))
	}
	return dir
}

// EachOutsideModule checks the samples, and 5,228 files spread over SPIRV-Database, on all cores.
func EachOutsideModule(t *testing.T, check func(t *testing.T, path string)) {
	Env(t, "SPVDB_PEERS")
	for _, corpus := range []struct {
		variable string
		nth      int
	}{{"SPVDB_SAMPLES", 1}, {"SPVDB_CORPUS", 16}} {
		t.Run(corpus.variable, func(t *testing.T) {
			paths, shares := Modules(t, Env(t, corpus.variable), corpus.nth), runtime.GOMAXPROCS(0)
			for share := range shares {
				t.Run("", func(t *testing.T) {
					t.Parallel()
					for i := share; i < len(paths); i += shares {
						check(t, paths[i])
					}
				})
			}
		})
	}
}
