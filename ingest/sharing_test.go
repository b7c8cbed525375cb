package ingest_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/update"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// numbered returns a module whose workgroup's width tells it from others.
func numbered(n int) []byte {
	return spvtest.Compute(fmt.Sprintf("OpExecutionMode %%main LocalSize %d 1 1", n))
}

// tree is the number of the module at each path. Those in pack.tar are its members.
type tree map[string]int

func (tr tree) write(t *testing.T, dir string) string {
	const archive = "pack.tar!/"
	files, members := spvtest.Files{}, spvtest.Files{}
	for path, n := range tr {
		if member, is := strings.CutPrefix(path, archive); is {
			members[member] = numbered(n)
		} else {
			files[path] = numbered(n)
		}
	}
	if len(members) > 0 {
		files["pack.tar"] = packtest.Tar(members)
	}
	require.NoError(t, os.RemoveAll(dir))
	return files.Write(t, dir)
}

func TestEditingOneBuildLeavesTheOthersThatShareItsRows(t *testing.T) {
	paths := []string{"a.spv", "b.spv", "fx/c.spv", "fx/d.spv", "pack.tar!/e.spv", "pack.tar!/f.spv"}
	for seed := range uint64(2) {
		random, db := rand.New(rand.NewPCG(seed, 0)), dbtest.New(t)
		model, disk := map[string]tree{}, tree{"keep.spv": 9, "fx/keep.spv": 9}
		rootOf := func(label string) string { return []string{"out", "out-" + label}[seed%2] }
		for step := range 40 {
			label := fmt.Sprint("n", random.IntN(6))
			dir := db.Beside(rootOf(label))
			switch action := random.IntN(8); {
			case action == 0 && model[label] != nil && len(model) > 1:
				_, err := update.ForgetBuild(t.Context(), db.Path, label, update.Options{})
				require.NoError(t, err)
				delete(model, label)
			case action == 1 && model[label]["fx/keep.spv"] != 0:
				_, err := update.Forget(t.Context(), db.Path, maybe.Of(label), []string{dir + "/fx"}, update.Options{})
				require.NoError(t, err)
				maps.DeleteFunc(model[label], func(path string, _ int) bool { return strings.HasPrefix(path, "fx/") })
			default:
				path := paths[random.IntN(len(paths))]
				if disk[path] = random.IntN(4); disk[path] == 0 {
					delete(disk, path)
				}
				disk.write(t, dir)
				if action == 2 && model[label] == nil { // its root is then taken in
					db.Ingest(ingest.Options{Label: label}, dir+"/fx")
				}
				model[label] = maps.Clone(disk)
				summary := db.Ingest(ingest.Options{Label: label}, dir)
				assert.Len(t, listed(model, rootOf), summary.Files)
			}
			rows := db.Rows(`SELECT label, root, path, local_size_x FROM files LEFT JOIN entry_points USING (module_id) ORDER BY 1, 3`)
			require.Equal(t, listed(model, rootOf), rows, "seed %d, step %d", seed, step)
			db.Expect(`SELECT (SELECT count(*) FROM modules) - count(DISTINCT module_id), (SELECT sum(files) FROM builds) - count(*) FROM files`, "0|0")
		}
		_, err := update.KeepNewest(t.Context(), db.Path, 1, update.Options{})
		require.NoError(t, err)
		kept := db.Rows(`SELECT label FROM builds`)[0]
		db.Expect(`SELECT label, root, path, local_size_x FROM files JOIN entry_points USING (module_id) ORDER BY 3`,
			listed(map[string]tree{kept: model[kept]}, rootOf)...)
	}
}

func listed(builds map[string]tree, rootOf func(label string) string) (rows []string) {
	for label, tr := range builds {
		for path, n := range tr {
			rows = append(rows, fmt.Sprintf("%s|%s|%s|%d", label, rootOf(label), path, n))
		}
	}
	slices.Sort(rows)
	return rows
}

const storedRows = `SELECT (SELECT count(*) FROM _input_rows), (SELECT count(*) FROM _file_rows),
	(SELECT count(*) FROM _variant_rows), (SELECT count(*) FROM _record_rows)`

func TestAnUnchangedBuildAddsNoRow(t *testing.T) {
	db, files := dbtest.New(t), dbtest.EveryKind(t)
	maps.Copy(files, packtest.Samples()) // some containers state defines
	db.Ingest(ingest.Options{Label: "first"}, files.Write(t, db.Beside("out")))
	one := db.Rows(storedRows)
	require.NotContains(t, strings.Split(one[0], "|"), "0")
	db.Ingest(ingest.Options{Label: "again"}, db.Beside("out"))
	db.Ingest(ingest.Options{Label: "again", Rehash: true}, db.Beside("out"))
	db.Ingest(ingest.Options{Label: "elsewhere"}, files.Write(t, db.Beside("nights/3")))
	db.Expect(storedRows, one...)

	merged := dbtest.At(t, db.Beside("merged.db"))
	_, err := update.Merge(t.Context(), merged.Path, []update.Source{{Path: db.Path}}, update.Options{})
	require.NoError(t, err)
	merged.Expect(storedRows, one...)
	dbtest.Same(t, db.Dump(), merged.Dump())
	for _, relation := range []string{"files", "defines", "pipelines"} {
		merged.Expect(`SELECT count(*), count(DISTINCT n) FROM (SELECT count(*) AS n FROM `+relation+` GROUP BY label)`, "3|1")
	}
}

func TestAChangedArchiveSharesItsUnchangedMembers(t *testing.T) {
	db := dbtest.New(t)
	db.Ingest(ingest.Options{Label: "n1"}, tree{"pack.tar!/a.spv": 1, "pack.tar!/b.spv": 2}.write(t, db.Beside("out")))
	db.Ingest(ingest.Options{Label: "n2"}, tree{"pack.tar!/a.spv": 1, "pack.tar!/b.spv": 3}.write(t, db.Beside("out")))
	db.Expect(storedRows, "2|3|0|0")
}

func TestPipelinesPutBetweenOthersKeepTheirPlaces(t *testing.T) {
	db := dbtest.New(t)
	builds := [][]int{{2, 5, 8}, {1, 2, 3, 4, 5, 8}, {1, 2, 4, 5, 6, 8, 9}, {9, 8, 1}}
	for i, hashes := range builds {
		entries := []foz.Entry{foz.Module(1, numbered(1)), foz.Layout(1, nil)}
		for _, hash := range hashes {
			entries = append(entries, foz.Compute(hash, 1, foz.Stage(32, 1)))
		}
		db.Ingest(ingest.Options{Label: fmt.Sprint(i)}, spvtest.Files{"a.foz": foz.Archive(entries...)}.Write(t, db.Beside("out")))
		if i == 2 {
			db.Expect(storedRows, "3|1|0|9")
		}
	}
	db.Ingest(ingest.Options{Rebuild: true})
	for i, hashes := range builds {
		names := db.Rows(`SELECT ltrim(name, '0') FROM pipelines WHERE label = :build ORDER BY pipeline_id`, fmt.Sprint("build=", i))
		assert.Equal(t, fmt.Sprint(hashes), fmt.Sprint(names))
	}
}

func TestANewBuildReadsOnlyWhatWasTouched(t *testing.T) {
	t.Parallel()
	db, files := dbtest.New(t), dbtest.EveryKind(t)
	files["changing.spv"], files["empty.spv"] = numbered(1), nil
	dir := files.Write(t, db.Beside("out"))
	time.Sleep(2100 * time.Millisecond) // until the files' times are trusted
	db.Ingest(ingest.Options{Label: "n1"}, dir)
	spvtest.Files{"changing.spv": numbered(2)}.Write(t, dir)

	read := 0
	options := update.Options{Label: "n2", Events: update.Events{Progress: func(_, total int) { read = total }}}
	summary, err := update.Run(t.Context(), db.Path, []string{dir}, options)
	require.NoError(t, err)
	assert.Equal(t, 2, read, "the changed file, and the one with an error")

	reread := dbtest.At(t, db.Beside("reread.db"))
	want := reread.Ingest(ingest.Options{Label: "n2"}, dir)
	assert.Equal(t, []int{want.Added, want.Unreadable, want.Skipped}, []int{summary.Added, summary.Unreadable, summary.Skipped})
	_, err = update.ForgetBuild(t.Context(), db.Path, "n1", update.Options{})
	require.NoError(t, err)
	dbtest.Same(t, reread.Dump(), db.Dump())
}
