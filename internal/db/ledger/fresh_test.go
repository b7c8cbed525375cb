//go:build unix

package ledger_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// use makes another database of the project the one in hand.
func (p *project) use(name string) {
	require.NoError(p.t, os.MkdirAll(filepath.Dir(p.Beside(name)), 0o777))
	p.DB = dbtest.At(p.t, p.Beside(name))
}

func (p *project) mergeInto(name string, sources ...string) {
	var list []ingest.Source
	for _, source := range sources {
		list = append(list, ingest.Source{Path: p.Beside(source)})
	}
	p.use(name)
	_, err := ingest.Merge(p.t.Context(), p.Path, list, plainly)
	require.NoError(p.t, err)
}

// asWrittenBy leaves the scopes as the release of that format recorded them.
func (p *project) asWrittenBy(format int) {
	p.Change(fmt.Sprintf(`UPDATE _scopes SET settings = json_set(json_remove(settings, '$.Reader'), '$.KnowsLinks', json('%t'))`, format == 2))
	p.Change(`UPDATE _input_rows SET stamp = 2`)
}

func TestARootThatIsGoneBesideItsNeighboursIsStale(t *testing.T) {
	for name, database := range map[string]string{"relative": "spv.db", "absolute": "db/spv.db", "one of each": "a/spv.db"} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "a/pc/a.spv", "mobile/b.spv")
			pc, mobile := p.Beside("a/pc"), p.Beside("mobile")
			p.use(database)
			p.Ingest(plainly, pc, mobile)
			require.NoError(t, os.RemoveAll(mobile))
			assert.Regexp(t, "mobile is gone since the ingest, while .*pc is still there", p.staleness())
			require.NoError(t, os.RemoveAll(pc))
			assert.Contains(t, p.staleness(), "not compared")
		})
	}
}

func TestAnEarlierBuildMayLoseItsRoots(t *testing.T) {
	p := newProject(t, "pc/a.spv", "mobile/b.spv", "nightly/c.spv")
	p.ingest(ingest.Options{Label: "v0"}, "nightly")
	p.ingest(ingest.Options{Label: "v1"}, "pc", "mobile")
	p.remove("nightly")
	assert.Contains(t, p.staleness(), "not compared")
	p.remove("mobile")
	assert.Contains(t, p.staleness(), "mobile is gone")
	p.ingest(ingest.Options{Label: "v2"}, "pc")
	assert.Contains(t, p.staleness(), "not compared")
}

func TestARootFromAnotherMachineIsNoNeighbour(t *testing.T) {
	p := newProject(t, "linux/a.spv", "windows/b.spv")
	p.ingest(plainly, "linux")
	p.use("windows.db")
	p.ingest(plainly, "windows")
	p.remove("windows")
	p.mergeInto("all.db", "spv.db", "windows.db")
	assert.Contains(t, p.staleness(), "not compared")
}

func TestAMergedRootIsStillItsFolder(t *testing.T) {
	for _, into := range []string{"all/all.db", "../all.db", "../other/all.db"} {
		t.Run(into, func(t *testing.T) {
			p := newProject(t, "game/v1/a.spv", "game/v2/a.spv")
			p.use("game/spv.db")
			game := p.Beside("")
			p.link("current", "v1")
			p.ingest(plainly, "current")
			p.mergeInto(into, "spv.db")
			roots, err := p.Open().Roots()
			require.NoError(t, err)
			require.Len(t, roots, 1)
			assert.Equal(t, game+"/v1", roots[0].Dir)
			assert.Empty(t, p.staleness())

			require.NoError(t, os.Remove(game+"/current"))
			require.NoError(t, os.Symlink("v2", game+"/current"))
			assert.Contains(t, p.staleness(), "current was pointed away")
		})
	}
}

func TestAMergedRootThatIsNotHereKeepsItsNameAndItsPlaces(t *testing.T) {
	p := newProject(t, "one/s/a.spv", "two/s/b.spv")
	top := p.DB
	for _, machine := range []string{"one", "two"} {
		p.use(machine + "/spv.db")
		p.ingest(plainly, "s")
		p.remove("s")
		p.DB = top
	}
	p.mergeInto("all.db", "one/spv.db", "two/spv.db")
	p.holds("s/a.spv", "s/b.spv")
	assert.ElementsMatch(t, []string{"one/s/a.spv", "two/s/a.spv"}, p.aliases("s", "a.spv"))
}

func TestFormat1IsStaleUntilItsPipelinesAreRead(t *testing.T) {
	const compute = 32
	p := newProject(t)
	module := foz.Module(1, shader(1))
	write := func(entries ...foz.Entry) { spvtest.Files{"s/a.bin": foz.Archive(entries...)}.Write(t, p.Beside("")) }
	write(module)
	p.ingest(plainly, "s")
	p.asWrittenBy(1)
	assert.Empty(t, p.staleness(), "the archive has no pipeline")

	write(module, foz.Compute(2, 0, foz.Stage(compute, 1)))
	const unread = "s/a.bin was read by a release that kept no pipelines"
	assert.Equal(t, unread, p.staleness())
	require.EqualError(t, p.Open().Glance(t.Context()), unread)
	require.EqualError(t, p.Open().CheckPipelinesKept(), unread)
	_, err := p.Open().CheckFiles(t.Context(), []provenance.File{{Root: "s", Path: p.Rows(`SELECT path FROM files`)[0]}}, false)
	require.NoError(t, err, "its module is whole")

	require.NoError(t, os.Rename(p.Beside("s"), p.Beside("away")))
	assert.Equal(t, unread, p.staleness())
	p.mergeInto("all.db", "spv.db")
	assert.Equal(t, unread, p.staleness())

	require.NoError(t, os.Rename(p.Beside("away"), p.Beside("s")))
	p.ingest(plainly, "s")
	assert.Empty(t, p.staleness())
}

func TestWhatAnEarlierReaderSkippedIsNotPassedOver(t *testing.T) {
	p := newProject(t, "s/a.spv")
	spvtest.Files{"s/b.bin": []byte("of no known form")}.Write(t, p.Beside(""))
	p.ingest(plainly, "s")
	p.asWrittenBy(2)
	assert.Empty(t, p.staleness())
	p.write("s/b.bin", 1)
	assert.Contains(t, p.staleness(), "s/b.bin has changed since the ingest, or holds more than an earlier release could read")
	p.remove("s")
	assert.Contains(t, p.staleness(), "may have skipped modules")
}

func TestOnlyTheSelectedBuildHasToBeFresh(t *testing.T) {
	p := newProject(t, "pc/a.spv", "mobile/b.spv")
	p.ingest(ingest.Options{Label: "old"}, "pc")
	p.write("pc/a.spv", 8)
	p.ingest(ingest.Options{Label: "pc"}, "pc")
	p.ingest(ingest.Options{Label: "mobile"}, "mobile")
	p.write("mobile/b.spv", 9)
	for label, stale := range map[string]bool{"old": false, "pc": false, "mobile": true} {
		_, err := p.Open().Only(maybe.Of(label)).CheckFresh(t.Context())
		assert.Equal(t, stale, err != nil, label)
	}
}

func TestAGlanceSeesARebuildOfAnySize(t *testing.T) {
	for _, count := range []int{3, 100} {
		t.Run(fmt.Sprint(count), func(t *testing.T) {
			p := newProject(t)
			build := func(seed int) {
				for i := range count {
					p.write(fmt.Sprintf("s/%03d.spv", i), seed)
				}
			}
			build(0)
			p.ingest(ingest.Options{Label: "v1"}, "s")
			require.NoError(t, p.Open().Glance(t.Context()))
			build(0)
			require.NoError(t, p.Open().Glance(t.Context()), "only touched")
			build(1)
			require.EqualError(t, p.Open().Glance(t.Context()), "s/000.spv was changed since the ingest")
			p.ingest(ingest.Options{Label: "v2"}, "s")
			require.NoError(t, p.Open().Glance(t.Context()))
		})
	}
}

func TestOneFileIsComparedAlone(t *testing.T) {
	p := newProject(t, "s/a!b.spv", "s/c.spv", "s/d\xff.spv")
	p.ingest(plainly, "s")
	paths := p.Rows(`SELECT path FROM files ORDER BY 1`)
	stale := func() (found []string) {
		for _, path := range paths {
			if _, err := p.Open().CheckFiles(t.Context(), []provenance.File{{Root: "s", Path: path}}, false); err != nil {
				found = append(found, err.Error())
			}
		}
		return found
	}
	assert.Empty(t, stale())
	p.write("s/a!b.spv", 9)
	p.remove("s/d\xff.spv")
	assert.Equal(t, []string{"s/a!b.spv was changed since the ingest", "s/d\xff.spv was deleted since the ingest"}, stale())
}
