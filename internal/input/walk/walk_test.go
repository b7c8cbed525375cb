//go:build unix

package walk

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// watch returns a walker of dir, and the list of what it comes to.
func watch(t *testing.T, dir string, settings Settings) (*Walker, *[]string) {
	var seen []string
	w := &Walker{Dir: fspath.Real(dir), Settings: settings, ctx: t.Context(), visited: map[string]string{}}
	w.Link = func(name, target string) { seen = append(seen, name+" is "+target) }
	w.Visit = func(e Entry) error {
		if e.Err != nil {
			e.Path += ": " + e.Err.Error()
		}
		seen = append(seen, e.Path)
		return nil
	}
	return w, &seen
}

func TestABrokenLinkIsAnErrorUnlessThePatternsRuleItOut(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.Symlink("absent", filepath.Join(dir, "mobile")))
	require.NoError(t, os.Symlink("me@host.1", filepath.Join(dir, ".#a.frag")))
	walked := func(settings Settings) []string {
		w, seen := watch(t, dir, settings)
		require.NoError(t, w.Run(t.Context()))
		return *seen
	}
	broken := []string{"mobile: a broken link to absent: no such file or directory"}
	assert.Equal(t, broken, walked(Settings{}))
	assert.Empty(t, walked(Settings{Exclude: Patterns{Globs: []string{"mobile"}}}))
	for glob, want := range map[string][]string{
		"*.spv": broken, "m*/a/*.spv": broken, "{pc/a,mobile/b}/*": broken, "pc/**": nil, "/*.spv": nil,
	} {
		assert.Equal(t, want, walked(Settings{Include: Patterns{Globs: []string{glob}}}), glob)
	}
}

// reparsePoint is how Go describes a junction, or a file or folder of OneDrive.
type reparsePoint struct{ fs.FileInfo }

func (r reparsePoint) Mode() fs.FileMode { return r.FileInfo.Mode()&^fs.ModeSymlink | fs.ModeIrregular }

func TestJunctionsAndCloudFilesAreRead(t *testing.T) {
	dir := spvtest.Files{"cloud/a.spv": nil, "b.spv": nil}.Write(t, t.TempDir())
	outside := spvtest.Files{"c.spv": nil}.Write(t, t.TempDir())
	for name, target := range map[string]string{"again": "cloud", "gone": "absent", "loop": ".", "out": outside} {
		require.NoError(t, os.Symlink(target, filepath.Join(dir, name)))
	}
	w, seen := watch(t, dir, Settings{})
	var entries []fs.DirEntry
	for _, name := range []string{"again", "cloud", "gone", "loop", "out"} {
		info, err := os.Lstat(filepath.Join(dir, name))
		require.NoError(t, err)
		entries = append(entries, fs.FileInfoToDirEntry(reparsePoint{info}))
	}
	require.NoError(t, w.entries("", w.Dir, entries))
	info, err := os.Stat(filepath.Join(dir, "b.spv"))
	require.NoError(t, err)
	require.NoError(t, w.file("b.spv", filepath.Join(dir, "b.spv"), reparsePoint{info}))
	assert.Equal(t, []string{
		"again is cloud", "cloud/a.spv", "gone: a broken link to absent: no such file or directory", "out/c.spv", "b.spv",
	}, *seen)
}
