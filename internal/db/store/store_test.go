package store_test

import (
	"database/sql"
	"os"
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var demo = spvtest.Repo("testdata/shaders")

// edit changes a file as another SQLite client would.
func edit(t *testing.T, path, statements string) {
	db := sqlx.MustOpen("sqlite", path)
	db.MustExec(statements)
	require.NoError(t, db.Close())
}

func TestAnotherProgramsFileAndANewerFormatAreRefusedUntouched(t *testing.T) {
	foreign, text, newer := dbtest.New(t), dbtest.New(t), dbtest.OfFolder(t, demo, true)
	edit(t, foreign.Path, "CREATE TABLE files (name)")
	edit(t, newer.Path, "PRAGMA user_version = 1000")
	require.NoError(t, os.WriteFile(text.Path, []byte("x"), 0o666))
	for cause, db := range map[string]dbtest.DB{"another program": foreign, "not a SQLite file": text, "newer than this spvdb": newer} {
		before := spvtest.Read(t, db.Path)
		_, err := ingest.Run(t.Context(), db.Path, []string{demo}, ingest.Options{})
		require.ErrorContains(t, err, cause)
		_, err = db.Try(true, "SELECT 1")
		require.ErrorContains(t, err, cause)
		assert.Equal(t, before, spvtest.Read(t, db.Path))
		entries, _ := os.ReadDir(db.Beside(""))
		assert.Len(t, entries, 1)
	}
}

func TestReadOnlySQLChangesAndCreatesNothing(t *testing.T) {
	db := dbtest.OfFolder(t, demo, true)
	before, reader := spvtest.Read(t, db.Path), db.Open()
	for _, statement := range []string{
		"DELETE FROM modules", "CREATE TABLE mine (x)", "CREATE TEMP TABLE mine (x)", "DROP TABLE temp.instructions",
		"ATTACH '" + db.Beside("new.db") + "' AS other", "VACUUM INTO '" + db.Beside("copy.db") + "'", "VACUUM", "ANALYZE",
		"PRAGMA user_version = 9", "PRAGMA journal_mode = WAL", "PRAGMA locking_mode = exclusive", "PRAGMA writable_schema = 1",
		"WITH x AS (SELECT 1) UPDATE meta SET complete = 0",
	} {
		require.Error(t, reader.Query(t.Context(), statement, nil, func(*sql.Rows) error { return nil }), statement)
	}
	assert.Equal(t, before, spvtest.Read(t, db.Path))
	entries, _ := os.ReadDir(db.Beside(""))
	assert.Len(t, entries, 1)
	_, err := db.Try(false, "DELETE FROM modules")
	assert.ErrorIs(t, err, store.ErrReadOnly)
}

func TestUpgradesDeriveEveryRowAgainAndKeepWhatTheUserMade(t *testing.T) {
	for _, lean := range []bool{false, true} {
		for _, age := range []string{"UPDATE meta SET grammar_version = 'older'", "UPDATE meta SET format_version = 0; PRAGMA user_version = 0", ""} {
			dir := spvtest.Files{"a.spv": spvtest.Read(t, demo+"/mesh.frag.spv")}.Write(t, t.TempDir())
			db := dbtest.OfFolder(t, dir, lean)
			const indexes = `SELECT name FROM sqlite_schema WHERE type = 'index' AND name <> 'mine' ORDER BY name`
			want, wantIndexes := db.Dump(), db.Rows(indexes)
			db.Change(`CREATE TABLE owners (module_id, team); INSERT INTO owners SELECT module_id, 'fx' FROM modules; CREATE INDEX mine ON bindings (name);
				CREATE VIEW kills AS SELECT team FROM owners JOIN instructions USING (module_id) WHERE opcode = 'OpKill'`)
			require.NoError(t, os.RemoveAll(dir))
			if edit(t, db.Path, "DELETE FROM bindings; UPDATE modules SET module_size = 0;"+age); age == "" {
				db.Ingest(ingest.Options{Rebuild: true})
			}
			dbtest.Same(t, want, db.Dump())
			db.Expect(indexes, wantIndexes...)
			db.Expect(`SELECT team, (SELECT tbl_name FROM sqlite_schema WHERE name = 'mine') FROM kills`, "fx|bindings")
		}
	}
}

func TestARebuildThatFailsChangesNothing(t *testing.T) {
	db := dbtest.OfFolder(t, demo, false)
	edit(t, db.Path, "UPDATE _content SET packed = x'00' WHERE module_id = 9")
	before := db.Rows("SELECT * FROM main.instructions")
	_, err := ingest.Run(t.Context(), db.Path, nil, ingest.Options{Lean: new(true)})
	require.ErrorContains(t, err, "module 9 are damaged")
	db.Expect("SELECT * FROM main.instructions", before...)
	_, err = db.Try(false, "SELECT count(*) FROM operands")
	assert.ErrorContains(t, err, "module 9 are damaged", "no row is silently dropped")
}

func TestStoredBytesAreTheOriginal(t *testing.T) {
	for _, path := range spvtest.Modules(t, spvtest.Repo("testdata/cases"), 1) {
		module := spvtest.Read(t, path)
		stored, err := dbtest.OfModule(t, module).Open().Content(1)
		require.NoError(t, err)
		assert.Equal(t, module, stored, path)
	}
}
