package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// buildOf returns plain files and a source file of several modules, of which a commit may hold a part.
func buildOf(from, to int) spvtest.Files {
	files := spvtest.Files{}
	for n := from; n < to; n++ {
		module := spvtest.Compute(spvtest.Use("s", "UniformConstant", "sampler"), spvtest.At("s", 0, n))
		if n%2 == 0 {
			files[fmt.Sprint(n, ".spv")] = module
		} else {
			files["packed.h"] = fmt.Appendf(files["packed.h"], "char code%d[] = {%s};\n", n, strings.Trim(strings.ReplaceAll(fmt.Sprintf("%d", module), " ", ","), "[]"))
		}
	}
	return files
}

// checkStopped checks a database whose ingest may have been stopped, and reports whether it is unfinished.
func checkStopped(t *testing.T, db dbtest.DB) bool {
	t.Helper()
	state, err := db.Try(false, `SELECT complete FROM meta`)
	if err != nil {
		require.Regexp(t, "no database at|first ingest is unfinished", err.Error())
		return false
	}
	db.Expect(`PRAGMA integrity_check`, "ok")
	db.Expect(`SELECT module_id FROM modules m WHERE instruction_count <> (SELECT count(*) FROM instructions WHERE module_id = m.module_id)
		OR module_id NOT IN (SELECT module_id FROM bindings) OR NOT EXISTS (SELECT 1 FROM operands WHERE module_id = m.module_id)
		UNION SELECT module_id FROM files WHERE module_id NOT IN (SELECT module_id FROM modules)`)
	if state[0] == "1" {
		return false
	}
	status, out := spvdb("", "query", "--db", db.Path, "SELECT 1")
	require.Zero(t, status)
	require.Contains(t, out, "unfinished")
	status, out = spvdb("", "audit", "--db", db.Path, "--allow-stale")
	require.Equal(t, exitFailed, status)
	require.Contains(t, out, "unfinished")
	return true
}

func TestAnIngestKilledAtAnyMomentIsWholeAndResumes(t *testing.T) {
	dir := buildOf(0, 200).Write(t, t.TempDir())
	earlier := dbtest.OfFolder(t, dir, false)
	require.NoError(t, os.RemoveAll(dir))
	buildOf(100, 400).Write(t, dir)
	clean, start := dbtest.New(t), time.Now()
	status, out := spvdb("", "ingest", "--db", clean.Path, dir)
	require.Zero(t, status, out)
	length, want := time.Since(start), clean.Dump()

	// The seed fixes each point's share of the run. It goes on until enough have come in the middle.
	random, unfinished := rand.New(rand.NewPCG(1, 2)), 0
	for point := 0; point < 24 || unfinished < 8; point++ {
		require.Less(t, point, 200, "no kill comes in the middle of an ingest")
		db := dbtest.New(t)
		if point%2 == 1 {
			require.NoError(t, os.WriteFile(db.Path, spvtest.Read(t, earlier.Path), 0o666))
		}
		cmd := exec.Command("spvdb", "ingest", "--db", db.Path, dir)
		require.NoError(t, cmd.Start())
		time.Sleep(time.Duration(random.Float64() * float64(length)))
		_ = cmd.Process.Signal([]os.Signal{os.Kill, os.Kill, os.Kill, os.Kill, os.Kill, os.Kill, os.Interrupt}[point%7])
		if _ = cmd.Wait(); checkStopped(t, db) {
			unfinished++
		}
		db.Ingest(ingest.Options{}, dir)
		dbtest.Same(t, want, db.Dump())
		left, _ := filepath.Glob(db.Beside("*"))
		require.Equal(t, []string{db.Path}, left)
	}
}

// mount changes the small disk at dir. Only root can, so for others the test is skipped.
func mount(t *testing.T, dir string, flags uintptr, kibibytes int) {
	if err := syscall.Mount("tmpfs", dir, "tmpfs", flags, fmt.Sprintf("size=%dk", kibibytes)); err != nil {
		t.Skipf("cannot mount a small disk: %v", err)
	}
	if flags&syscall.MS_REMOUNT == 0 {
		t.Cleanup(func() { assert.NoError(t, syscall.Unmount(dir, 0)) })
	}
}

func kibibytesOf(t *testing.T, dir string) int {
	return len(spvtest.Read(t, dbtest.OfFolder(t, dir, false).Path)) >> 10
}

func TestAFullDiskLosesNothing(t *testing.T) {
	dir := buildOf(0, 400).Write(t, t.TempDir())
	want := dbtest.OfFolder(t, dir, false).Dump()
	// The disk fills before a database has its tables, and at points between that and the whole.
	least, whole := kibibytesOf(t, buildOf(0, 1).Write(t, t.TempDir())), kibibytesOf(t, dir)
	sizes := []int{64, least + (whole-least)/4, least + (whole-least)/2, whole - 16}
	for name, ingestWithin := range map[string]func(t *testing.T, db dbtest.DB, kibibytes int) (int, string){
		"file size limit": func(_ *testing.T, db dbtest.DB, kibibytes int) (int, string) {
			out, err := exec.Command("sh", "-c", `ulimit -f $0 && exec spvdb ingest --db "$1" "$2"`, fmt.Sprint(2*kibibytes), db.Path, dir).CombinedOutput()
			return statusOf(err), string(out)
		},
		"small disk": func(t *testing.T, db dbtest.DB, kibibytes int) (int, string) {
			mount(t, db.Beside(""), 0, kibibytes)
			defer mount(t, db.Beside(""), syscall.MS_REMOUNT, 64<<10)
			return spvdb("", "ingest", "--db", db.Path, dir)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var unfinished []bool
			for _, kibibytes := range sizes {
				db := dbtest.New(t)
				status, out := ingestWithin(t, db, kibibytes)
				require.Equal(t, exitFailed, status, out)
				require.Regexp(t, "disk (is )?full", out)
				unfinished = append(unfinished, checkStopped(t, db))
				db.Ingest(ingest.Options{}, dir)
				dbtest.Same(t, want, db.Dump())
			}
			assert.True(t, slices.Contains(unfinished, true))
		})
	}
}

func TestADatabaseIsReadFromAReadOnlyDisk(t *testing.T) {
	disk := t.TempDir()
	mount(t, disk, 0, 64<<10)
	db := dbtest.OfFolder(t, spvtest.Repo("testdata/shaders"), true)
	current := spvtest.Read(t, db.Path)
	db.Change(`UPDATE meta SET grammar_version = 'older'; DELETE FROM capabilities`)
	spvtest.Files{"current.db": current, "older.db": spvtest.Read(t, db.Path)}.Write(t, disk)
	mount(t, disk, syscall.MS_REMOUNT|syscall.MS_RDONLY, 64<<10)
	for _, name := range []string{"current.db", "older.db"} {
		status, out := spvdb(disk, "query", "--db", name, "@capability", "-p", "name=Float64")
		assert.Zero(t, status, out)
		assert.Contains(t, out, "terrain.vert.spv")
	}
}
