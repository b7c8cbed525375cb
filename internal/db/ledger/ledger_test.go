//go:build unix

package ledger_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// project is a folder with a database in it.
type project struct {
	dbtest.DB
	t       *testing.T
	notices []string
}

func newProject(t *testing.T, shaders ...string) *project {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	p := &project{DB: dbtest.At(t, filepath.Join(dir, "spv.db")), t: t}
	for i, name := range shaders {
		p.write(name, i)
	}
	return p
}

func shader(n int) []byte {
	return spvtest.Compute(spvtest.Use("s", "UniformConstant", "sampler"), spvtest.At("s", 0, n))
}

func (p *project) write(name string, n int) { spvtest.Files{name: shader(n)}.Write(p.t, p.Beside("")) }

func (p *project) remove(name string) { require.NoError(p.t, os.RemoveAll(p.Beside(name))) }

func (p *project) link(name, target string) {
	p.remove(name)
	require.NoError(p.t, os.Symlink(target, p.Beside(name)))
}

func (p *project) ingest(options ingest.Options, names ...string) ingest.Summary {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = p.Beside("") + "/" + name
	}
	options.Lean = new(true)
	options.Events.Notice = func(notice string) { p.notices = append(p.notices, notice) }
	return p.Ingest(options, paths...)
}

// staleness returns the error, or else the notices.
func (p *project) staleness() string {
	notices, err := p.Open().CheckFresh(p.t.Context())
	if err != nil {
		return err.Error()
	}
	return strings.Join(notices, "\n")
}

func (p *project) holds(paths ...string) {
	p.t.Helper()
	p.Expect(`SELECT root || '/' || path FROM files ORDER BY 1`, paths...)
}

func (p *project) aliases(root, path string) (names []string) {
	aliases, err := p.Open().Aliases()
	require.NoError(p.t, err)
	for _, name := range aliases.Of("", root, path) {
		names = append(names, strings.TrimPrefix(name, p.Beside("")+"/"))
	}
	return names
}

var plainly = ingest.Options{}

func TestALabelVouchesOnlyForTheFilesThatItRead(t *testing.T) {
	for name, read := range map[string]func(p *project, label string){
		"by name": func(p *project, label string) { p.ingest(ingest.Options{Label: label}, "s/"+label+".spv") },
		"by include": func(p *project, label string) {
			p.ingest(ingest.Options{Label: label, Include: []string{label + "*"}}, "s")
		},
		"by exclude": func(p *project, label string) {
			p.ingest(ingest.Options{Label: label, Exclude: []string{"[!" + label[:1] + "]*"}}, "s")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "s/phone.spv", "s/desktop.spv")
			read(p, "phone")
			read(p, "desktop")
			assert.Empty(t, p.staleness())
			p.write("s/phone.spv", 9)
			assert.Equal(t, "s/phone.spv was changed since the ingest", p.staleness())
			p.remove("s/phone.spv")
			assert.Equal(t, "s/phone.spv was deleted since the ingest", p.staleness())
		})
	}
}

func TestOneCurrentSnapshotOfAFolderIsEnough(t *testing.T) {
	p := newProject(t, "s/changed.spv", "s/deleted.spv")
	p.ingest(ingest.Options{Label: "v1"}, "s")
	p.write("s/changed.spv", 8)
	p.write("s/added.spv", 9)
	p.remove("s/deleted.spv")
	p.ingest(ingest.Options{Label: "v2"}, "s")
	assert.Empty(t, p.staleness())
	p.write("s/changed.spv", 0)
	assert.Contains(t, p.staleness(), "since the ingest", "each file is in some snapshot, but neither is current")
}

func TestAMovedDatabaseSaysThatItWasNotCompared(t *testing.T) {
	p := newProject(t, "s/a.spv", "out/b.spv")
	p.ingest(plainly, "s")
	require.NoError(t, os.Rename(p.Path, p.Beside("out/spv.db")))
	p.DB = dbtest.At(t, p.Beside("out/spv.db"))
	assert.Equal(t, "the database was not compared with its files, as there is no "+p.Beside("s"), p.staleness())
}

func TestARepointedLinkIsStaleUntilItsBuildIsReplaced(t *testing.T) {
	for _, name := range []string{"current", "current/sub", "current/sub/a.spv", "v2/../current/./sub/"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "v1/sub/a.spv", "v2/sub/a.spv", "v2/sub/b.old")
			p.link("current", "v1")
			p.ingest(ingest.Options{Exclude: []string{"*.old"}}, name)
			assert.Empty(t, p.staleness())
			p.link("current", "v2")
			assert.Contains(t, p.staleness(), "was pointed away from v1")
			p.remove("v1")
			assert.Contains(t, p.staleness(), "was pointed away from v1")

			assert.Equal(t, 1, p.ingest(plainly, name).Removed)
			p.holds("v2/sub/a.spv")
			p.Expect(`SELECT binding FROM bindings`, "1")
			assert.Empty(t, p.staleness())
			assert.Empty(t, p.notices)
		})
	}
}

func TestALinkThatBecomesAFolderIsRepointedToo(t *testing.T) {
	p := newProject(t, "v1/a.spv")
	p.link("current", "v1")
	p.ingest(plainly, "current")
	p.remove("current")
	assert.Empty(t, p.staleness(), "a link that is gone leads nowhere else")
	p.write("current/b.spv", 5)
	assert.NotEmpty(t, p.staleness())
	p.ingest(plainly, "current")
	p.holds("current/b.spv")
}

func TestAnOldBuildThatIsStillWantedIsKept(t *testing.T) {
	for _, alsoNamed := range []string{"v1", "v1/a.spv", "stable"} {
		t.Run(alsoNamed, func(t *testing.T) {
			p := newProject(t, "v1/a.spv", "v2/a.spv")
			p.link("current", "v1")
			p.link("stable", "v1")
			p.ingest(plainly, alsoNamed)
			p.ingest(plainly, "current")
			p.link("current", "v2")
			p.ingest(plainly, "current")
			p.holds("v1/a.spv", "v2/a.spv")
			assert.Equal(t, []string{"current no longer leads to v1, whose files are kept; spvdb forget drops them"}, p.notices)
			assert.Empty(t, p.staleness())
		})
	}
}

func TestLabelsKeepEachBuildOfOneLink(t *testing.T) {
	p := newProject(t, "v1/a.spv", "v2/a.spv")
	for _, build := range []string{"v1", "v2"} {
		p.link("current", build)
		p.ingest(ingest.Options{Label: build}, "current")
	}
	p.holds("v1/a.spv", "v2/a.spv")
	assert.Empty(t, p.staleness())
}

func TestEveryPathToAFileIsKnown(t *testing.T) {
	p := newProject(t, "output/common/a.spv", "output/own/b.spv", "elsewhere/c.spv")
	for name, target := range map[string]string{
		"build": "output", "output/mobile": "common", "output/own/shared": "../mobile", "output/own/up": "..",
		"output/x": "../elsewhere", "output/y\xff": "../elsewhere",
	} {
		p.link(name, target)
	}
	p.ingest(plainly, "build")
	p.holds("output/common/a.spv", "output/own/b.spv", "output/x/c.spv")
	assert.ElementsMatch(t, []string{
		"output/mobile/a.spv", "output/own/shared/a.spv", "build/common/a.spv", "build/mobile/a.spv", "build/own/shared/a.spv",
	}, p.aliases("output", "common/a.spv"))
	assert.ElementsMatch(t, []string{"output/y\xff/c.spv", "build/x/c.spv", "build/y\xff/c.spv"}, p.aliases("output", "x/c.spv"))
	assert.Empty(t, p.staleness())

	p.remove("output/own/shared")
	assert.Equal(t, "output/own/shared was unlinked from output/common since the ingest", p.staleness())
	p.ingest(plainly, "output/own")
	assert.NotContains(t, p.aliases("output", "common/a.spv"), "output/own/shared/a.spv")
	assert.Empty(t, p.staleness())
	p.link("output/watch", "own")
	assert.Equal(t, "output/watch was linked to output/own since the ingest", p.staleness())
}

func TestLinksOutliveAnOuterRootAndAMerge(t *testing.T) {
	p := newProject(t, "top/s/common/a.spv", "top/b.spv")
	p.link("top/s/mobile", "common")
	p.ingest(plainly, "top/s")
	p.ingest(plainly, "top/b.spv")
	source := p.Path
	p.DB = dbtest.At(t, p.Beside("all.db"))
	_, err := ingest.Merge(t.Context(), p.Path, []ingest.Source{{Path: source}}, plainly)
	require.NoError(t, err)
	assert.Equal(t, []string{"top/s/mobile/a.spv"}, p.aliases("top", "s/common/a.spv"))
	assert.Empty(t, p.staleness())
}

func TestAPatternCanLetAFileInByItsLinkedNameAlone(t *testing.T) {
	p := newProject(t, "s/common/a.spv", "s/common/b.spv")
	p.link("s/mobile", "common")
	p.ingest(ingest.Options{Include: []string{"mobile/*.spv", "b.spv"}}, "s")
	p.holds("s/common/b.spv", "s/mobile/a.spv")
	assert.Empty(t, p.staleness())
}

func TestEachListOfPatternsKeepsItsOwnStart(t *testing.T) {
	p := newProject(t, "build/mobile/a.spv", "build/mobile/b.spv", "build/mobile/c.bin", "build/d.spv")
	p.ingest(ingest.Options{Include: []string{"mobile/*.spv"}}, "build")
	p.ingest(ingest.Options{Exclude: []string{"/b.spv"}}, "build/mobile")
	p.holds("build/mobile/a.spv")
	p.ingest(plainly, "build/mobile")
	p.holds("build/mobile/a.spv")
	assert.Empty(t, p.staleness())

	p.ingest(ingest.Options{Include: []string{}, Exclude: []string{"mobile/a.spv"}}, "build")
	p.ingest(ingest.Options{Include: []string{"/*.spv"}}, "build/mobile")
	p.holds("build/d.spv", "build/mobile/b.spv")
}

func TestAPipeThatIsNamedIsAnError(t *testing.T) {
	p := newProject(t, "s/a.spv")
	require.NoError(t, syscall.Mkfifo(p.Beside("s/pipe"), 0o666))
	assert.Equal(t, 1, p.ingest(plainly, "s/pipe").Unreadable)
	assert.Equal(t, 1, p.ingest(plainly, "s", "s/pipe").Unreadable)
	p.Expect(`SELECT path FROM files WHERE error LIKE '%pipe%'`, "pipe")
	assert.Zero(t, p.ingest(plainly, "s").Unreadable)
	p.holds("s/a.spv")
}

func TestTheCountOfSkippedFilesFollowsTheDisk(t *testing.T) {
	p := newProject(t, "s/a.spv")
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, data := range map[string][]byte{"b.spv": shader(1), "one.txt": []byte("1"), "two.txt": []byte("2")} {
		member, err := w.Create(name)
		require.NoError(t, err)
		_, err = member.Write(data)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	spvtest.Files{"s/pack.zip": archive.Bytes(), "s/sub/notes.txt": []byte("hi"), "s/sub/c.spv": shader(2)}.Write(t, p.Beside(""))
	skipped := func() int {
		n, err := p.Open().Skipped()
		require.NoError(t, err)
		return n
	}
	assert.Equal(t, 3, p.ingest(plainly, "s").Skipped)
	p.ingest(plainly, "s/sub")
	assert.Equal(t, 3, skipped())
	p.remove("s/pack.zip")
	p.ingest(plainly, "s")
	assert.Equal(t, 1, skipped())
}
