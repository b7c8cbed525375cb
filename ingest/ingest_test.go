package ingest_test

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// shader returns modules that differ and have one size.
func shader(n int) []byte {
	return spvtest.Compute(spvtest.Use("s", "UniformConstant", "sampler"), spvtest.At("s", 0, n))
}

const listing = `SELECT root, path, binding FROM files LEFT JOIN bindings USING (module_id) ORDER BY label, root, path`

func TestIngestAgainAddsReplacesAndDrops(t *testing.T) {
	db := dbtest.Of(t, spvtest.Files{"a.spv": shader(1), "copy": shader(1), "sub/b.spv": shader(2), "c.spv": shader(3), "notes.txt": []byte("hi")})
	dir := db.Beside("shaders")
	db.Expect(`SELECT count(*), max(module_id) FROM modules`, "3|3")

	require.NoError(t, os.RemoveAll(filepath.Join(dir, "sub")))
	spvtest.Files{"c.spv": shader(4), "d.spv": []byte("\x00\x00\x00\x00")}.Write(t, dir)
	assert.Equal(t, ingest.Summary{Added: 1, Changed: 1, Removed: 1, Unchanged: 2, Unreadable: 1, Skipped: 1, Files: 3, Modules: 2}, db.Ingest(ingest.Options{}, dir))
	db.Expect(listing, "shaders|a.spv|1", "shaders|c.spv|4", "shaders|copy|1", "shaders|d.spv|NULL")
	db.Expect(`SELECT module_id FROM modules`, "1", "4")
	assert.Equal(t, 1, db.Ingest(ingest.Options{}, dir).Unreadable, "an unchanged file is still unreadable")
}

func TestARewriteThatKeepsSizeAndTimeIsNoticed(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	dir, epoch := db.Beside("shaders"), time.Unix(1, 0)
	for n, pause := range []time.Duration{0, 0, 2100 * time.Millisecond, 0} { // before and after its times are trusted
		spvtest.Files{"a.spv": shader(n)}.Write(t, dir)
		require.NoError(t, os.Chtimes(filepath.Join(dir, "a.spv"), epoch, epoch))
		time.Sleep(pause)
		db.Ingest(ingest.Options{}, dir)
		db.Expect(listing, fmt.Sprint("shaders|a.spv|", n))
	}
}

func TestOnlyRehashReadsAnUnchangedFile(t *testing.T) {
	t.Parallel()
	db, reads := dbtest.New(t), 0
	dir := spvtest.Files{"a.spv": shader(1)}.Write(t, t.TempDir())
	time.Sleep(2100 * time.Millisecond)
	db.Ingest(ingest.Options{}, dir)
	events := ingest.Events{Progress: func(int, int) { reads++ }}
	db.Ingest(ingest.Options{Events: events}, dir)
	assert.Zero(t, reads)
	db.Ingest(ingest.Options{Events: events, Rehash: true}, dir)
	assert.Equal(t, 1, reads)
}

func TestAMissingPathDropsNothingUntilItIsForgotten(t *testing.T) {
	db := dbtest.Of(t, spvtest.Files{"a.spv": shader(1), "sub/b.spv": shader(2), "sub.bak/c.spv": shader(3)})
	dir := db.Beside("shaders")
	require.NoError(t, os.RemoveAll(dir))
	_, err := ingest.Run(t.Context(), db.Path, []string{dir}, ingest.Options{})
	require.ErrorContains(t, err, "does not exist")
	_, err = ingest.Forget(t.Context(), db.Path, []string{filepath.Join(dir, "a.spv"), filepath.Join(dir, "absent")}, ingest.Options{})
	require.ErrorContains(t, err, "holds nothing at")
	db.Expect(`SELECT count(*), complete FROM files, meta`, "3|1")

	dropped, err := ingest.Forget(t.Context(), db.Path, []string{filepath.Join(dir, "sub")}, ingest.Options{})
	require.NoError(t, err)
	assert.Equal(t, 1, dropped)
	db.Expect(listing, "shaders|a.spv|1", "shaders|sub.bak/c.spv|3")
	_, err = ingest.Forget(t.Context(), db.Path, []string{dir}, ingest.Options{})
	require.NoError(t, err)
	assert.Empty(t, db.Dump())
}

func TestTheOutermostRootWinsInAnyOrderAndSpelling(t *testing.T) {
	for _, runs := range [][][]string{
		{{"top"}, {"top/sub"}}, {{"top/sub"}, {"top"}}, {{"top/sub", "top", "top/a.spv"}},
		{{"top/sub/b.spv"}, {"top/a.spv"}}, {{"top/sub/../"}, {"link"}}, {{"link/sub"}, {"top/./"}},
	} {
		db := dbtest.New(t)
		spvtest.Files{"a.spv": shader(1), "sub/b.spv": shader(2)}.Write(t, db.Beside("top"))
		require.NoError(t, os.Symlink("top", db.Beside("link")))
		for _, names := range runs {
			var paths []string
			for _, name := range names {
				paths = append(paths, db.Beside("")+"/"+name)
			}
			db.Ingest(ingest.Options{}, paths...)
		}
		db.Expect(fmt.Sprint(listing, " -- ", runs), "top|a.spv|1", "top|sub/b.spv|2")
	}
}

func TestPatternsAreRememberedForEachRoot(t *testing.T) {
	db := dbtest.New(t)
	files := spvtest.Files{"a.spv": shader(1), "b.bin": shader(2), "vendor/c.spv": shader(3)}
	one, two := files.Write(t, db.Beside("one")), files.Write(t, db.Beside("two"))
	db.Ingest(ingest.Options{Include: []string{"*.spv"}, Exclude: []string{"vendor"}}, one)
	db.Ingest(ingest.Options{}, one, two)
	db.Expect(listing, "one|a.spv|1", "two|a.spv|1", "two|b.bin|2", "two|vendor/c.spv|3")
	db.Ingest(ingest.Options{Exclude: []string{}}, one)
	db.Expect(`SELECT path FROM files WHERE root = 'one' ORDER BY 1`, "a.spv", "vendor/c.spv")
}

func TestOddNames(t *testing.T) {
	const name = "a b?c#d%41!é日本"
	db := dbtest.At(t, filepath.Join(spvtest.Files{name + "/" + name + ".spv": shader(1)}.Write(t, t.TempDir()), name, name+".db"))
	assert.Zero(t, db.Ingest(ingest.Options{}, db.Beside("")).Skipped, "the database is not one of the files")
	db.Expect(listing, ".|"+name+".spv|1")
	entries, err := os.ReadDir(db.Beside(""))
	require.NoError(t, err)
	assert.Len(t, entries, 2, "a finished database is one file")
}

func archiveOf(t *testing.T, modules ...[]byte) []byte {
	var data bytes.Buffer
	w := tar.NewWriter(&data)
	for i, module := range modules {
		require.NoError(t, w.WriteHeader(&tar.Header{Name: fmt.Sprint(i, ".spv"), Size: int64(len(module))}))
		_, err := w.Write(module)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return data.Bytes()
}

func TestIncrementalIngestAlwaysEqualsAFreshOne(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		random, dir, db := rand.New(rand.NewPCG(seed, 0)), t.TempDir(), dbtest.New(t)
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		name := func() string { return pick("", "x/", "x/y/", "z/") + pick("a.spv", "b.spv", "c.bin", "d.tar") }
		content := func() []byte {
			a, b := shader(random.IntN(6)), shader(random.IntN(6))
			return [][]byte{a, b, a[:40], []byte("text"), archiveOf(t, a, b)}[random.IntN(5)]
		}
		for range 8 {
			for range 6 {
				var err error
				switch pick("write", "write", "write", "write", "delete", "rename", "move") {
				case "write":
					spvtest.Files{name(): content()}.Write(t, dir)
				case "delete":
					err = os.RemoveAll(filepath.Join(dir, pick(name(), name(), "x/y")))
				case "rename":
					err = os.Rename(filepath.Join(dir, name()), filepath.Join(dir, name()))
				case "move":
					require.NoError(t, os.RemoveAll(filepath.Join(dir, "z")))
					err = os.Rename(filepath.Join(dir, "x"), filepath.Join(dir, "z"))
				}
				if err != nil {
					require.ErrorIs(t, err, fs.ErrNotExist)
				}
			}
			db.Ingest(ingest.Options{Jobs: 1 + random.IntN(3)}, dir)
			dbtest.Same(t, dbtest.OfFolder(t, dir, false).Dump(), db.Dump())
		}
	}
}

func manyShaders(n int) spvtest.Files {
	files := spvtest.Files{}
	for i := range n {
		files[fmt.Sprintf("%04d.spv", i)] = shader(i)
	}
	return files
}

func TestDuringAnIngestAndAfterItIsInterrupted(t *testing.T) {
	db, dir := dbtest.New(t), manyShaders(1000).Write(t, t.TempDir())
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var seen []string
	var readErr, writeErr error
	_, err := ingest.Run(ctx, db.Path, []string{dir}, ingest.Options{Events: ingest.Events{Progress: func(done, _ int) {
		if done == 200 {
			seen, readErr = db.Try(false, `SELECT complete, (SELECT count(*) FROM files) = (SELECT count(*) FROM bindings) FROM meta`)
			_, writeErr = ingest.Run(t.Context(), db.Path, []string{dir}, ingest.Options{Wait: 50 * time.Millisecond})
			interrupt()
		}
	}}})
	require.ErrorIs(t, err, context.Canceled)
	require.NoError(t, readErr)
	assert.Equal(t, []string{"0|1"}, seen)
	require.ErrorContains(t, writeErr, "the database is busy")
	db.Expect(`SELECT complete, (SELECT count(*) BETWEEN 200 AND 999 FROM files) FROM meta`, "0|1")

	db.Ingest(ingest.Options{}, spvtest.Files{"other.spv": shader(1)}.Write(t, t.TempDir()))
	db.Expect(`SELECT complete FROM meta -- another root finishes nothing`, "0")
	assert.GreaterOrEqual(t, db.Ingest(ingest.Options{}, dir).Unchanged, 200, "the work is kept")
	db.Expect(`SELECT complete, (SELECT count(*) FROM files) FROM meta`, "1|1001")
}

// fromAnotherMachine is a database that came without its files.
func fromAnotherMachine(t *testing.T, files spvtest.Files) dbtest.DB {
	db := dbtest.Of(t, files)
	require.NoError(t, os.RemoveAll(db.Beside("shaders")))
	return db
}

func TestMerge(t *testing.T) {
	a := fromAnotherMachine(t, spvtest.Files{"a.spv": shader(1), "same.spv": shader(2)})
	b := fromAnotherMachine(t, spvtest.Files{"b.spv": shader(1), "same.spv": shader(2)})
	clash, all := fromAnotherMachine(t, spvtest.Files{"new.spv": shader(4), "same.spv": shader(3)}), dbtest.New(t)
	merge := func(sources ...ingest.Source) error {
		_, err := ingest.Merge(t.Context(), all.Path, sources, ingest.Options{})
		return err
	}
	require.NoError(t, merge(ingest.Source{Path: a.Path}, ingest.Source{Path: b.Path}))
	all.Expect(listing, "shaders|a.spv|1", "shaders|b.spv|1", "shaders|same.spv|2")
	all.Expect(`SELECT count(*), complete FROM modules, meta`, "2|1")
	before := all.Dump()
	require.NoError(t, merge(ingest.Source{Path: b.Path}, ingest.Source{Path: a.Path}))
	require.ErrorContains(t, merge(ingest.Source{Path: clash.Path}), "shaders/same.spv has other content")
	dbtest.Same(t, before, all.Dump())

	require.NoError(t, merge(ingest.Source{Path: clash.Path, Label: "v2"}))
	all.Expect(`SELECT label, binding FROM files JOIN bindings USING (module_id) WHERE path = 'same.spv' ORDER BY 1`, "NULL|2", "v2|3")
}

func BenchmarkWrite(b *testing.B) {
	module, files := spvtest.Read(b, "../testdata/shaders/mesh.frag.spv"), spvtest.Files{}
	const count, generatorByte = 2000, 8
	for i := range count {
		module[generatorByte], module[generatorByte+1] = byte(i), byte(i>>8)
		files[fmt.Sprint(i, ".spv")] = bytes.Clone(module)
	}
	dir := files.Write(b, b.TempDir())
	for _, lean := range []bool{false, true} {
		b.Run(fmt.Sprint("lean=", lean), func(b *testing.B) {
			b.SetBytes(int64(count * len(module)))
			for b.Loop() {
				dbtest.OfFolder(b, dir, lean)
			}
		})
	}
}
