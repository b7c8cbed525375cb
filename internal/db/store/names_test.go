package store_test

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/app/export"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/queries"
)

// session is one open connection, as the shell has.
type session struct {
	*store.Reader
	t       *testing.T
	notices []string
}

func openSession(t *testing.T, db dbtest.DB, writable bool) *session {
	s := &session{t: t}
	options := store.ReadOptions{Writable: writable, Notify: func(notice string) { s.notices = append(s.notices, notice) }}
	var err error
	s.Reader, err = store.OpenReader(t.Context(), db.Path, tables.Catalog, options)
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func (s *session) rows(sql string) (rows []string) {
	s.t.Helper()
	require.NoError(s.t, queries.Query{SQL: sql}.Run(s.t.Context(), s, nil, (*dbtest.Lines)(&rows)), sql)
	return rows
}

// builtInAnswers is what the library, an audit and an export make of a database.
func builtInAnswers(t *testing.T, db dbtest.DB) []string {
	answers := db.Dump()
	reader := db.Open()
	for _, q := range queries.Library() {
		if !slices.ContainsFunc(q.Parameters, func(p queries.Parameter) bool { return p.Required }) {
			require.NoError(t, q.Run(t.Context(), reader, nil, (*dbtest.Lines)(&answers)), q.Name)
		}
	}
	audited := db.Open()
	for _, f := range audittest.Run(t, audited, "android-2022").Findings {
		answers = append(answers, f.Path+f.Rule+f.Subject)
	}
	exported := db.Open()
	summary, err := export.Parquet(t.Context(), exported, t.TempDir(), export.Options{Progress: func(int, int) {}, Notify: func(string) {}})
	require.NoError(t, err)
	require.NoError(t, errors.Join(reader.Close(), audited.Close(), exported.Close()))
	return append(answers, fmt.Sprint(summary))
}

func TestEverythingBuiltInWorksWhenTheUserHasEveryName(t *testing.T) {
	t.Parallel()
	db := dbtest.OfFolder(t, demo, true)
	want := builtInAnswers(t, db)
	var takeOver, readMine []string
	for _, r := range tables.Catalog.Relations {
		if r.Name == "meta" || r.Hidden() {
			continue
		}
		for _, kind := range db.Rows(`SELECT type FROM sqlite_schema WHERE name = :name`, "name="+r.Name) {
			takeOver = append(takeOver, "DROP "+kind+" "+r.Name)
		}
		takeOver = append(takeOver, fmt.Sprintf("CREATE TABLE %s AS SELECT 'mine' AS note", strings.ToUpper(r.Name)))
		readMine = append(readMine, "SELECT * FROM "+r.Name)
	}
	edit(t, db.Path, strings.Join(takeOver, ";"))
	for _, lean := range []bool{true, false} {
		db.Ingest(ingest.Options{Rebuild: true, Lean: &lean})
		extra := spvtest.Files{"a.spv": spvtest.Compute()}.Write(t, t.TempDir())
		db.Ingest(ingest.Options{}, extra)
		_, err := ingest.Forget(t.Context(), db.Path, []string{extra}, ingest.Options{})
		require.NoError(t, err)

		assert.Equal(t, want, builtInAnswers(t, db))
		db.Expect(strings.Join(readMine, ";"), slices.Repeat([]string{"mine"}, len(readMine))...)
		db.Expect(`SELECT path FROM spvdb_files JOIN spvdb_instructions USING (module_id) WHERE opcode = 'OpKill'`, "mesh.frag.spv")
	}
	db.Change(`DROP TABLE types; DROP TABLE operands`)
	db.Expect(`SELECT (SELECT count(*) > 1 FROM types), (SELECT count(*) > 1 FROM operands) -- the names are spvdb's again`, "1|1")
}

func TestAStatementThatUsesATakenNameIsToldOnce(t *testing.T) {
	s := openSession(t, dbtest.OfModule(t, spvtest.Compute()), true)
	s.rows(`CREATE TABLE spvdb_operands (x); CREATE TABLE operands AS SELECT 7 AS mine; SELECT 'operands'`)
	assert.Empty(t, s.notices)
	assert.Equal(t, []string{"7", "7"}, s.rows(`SELECT * FROM operands; SELECT * FROM operands`))
	assert.Equal(t, []string{"operands is your own table or view, so spvdb's relation of that name is called spvdb_spvdb_operands in this database"}, s.notices)
	assert.NotEmpty(t, s.rows(`SELECT kind FROM spvdb_spvdb_operands`))
}

func TestAUsersViewGoesOnlyWhenItIsDropped(t *testing.T) {
	db := dbtest.OfFolder(t, demo, true)
	s := openSession(t, db, true)
	const views = `SELECT name FROM main.sqlite_schema WHERE sql LIKE '%AS mine%' ORDER BY 1`
	s.rows(`CREATE TEMP TABLE hidden (x)`)
	edit(t, db.Path, `CREATE VIEW operands AS SELECT 1 AS mine; CREATE VIEW hidden AS SELECT 2 AS mine;
		CREATE VIEW "a b" AS SELECT count(*) > 0 AS mine FROM types`)
	s.rows(`BEGIN; SELECT 1; ROLLBACK; BEGIN; DROP VIEW "a b"; ROLLBACK; CREATE TABLE t (x); ALTER TABLE t RENAME TO u`)
	assert.Equal(t, []string{"a b", "hidden", "operands"}, s.rows(views))
	assert.Equal(t, []string{"1|1"}, s.rows(`SELECT * FROM operands, "a b"`))
	s.rows(`DROP VIEW "A B"; /* and */ drop view if exists operands`)
	db.Expect(views, "hidden")
}

func TestAnOpenConnectionFollowsOtherProcesses(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute())
	s := openSession(t, db, false)
	const counts = `SELECT (SELECT count(*) > 0 FROM operands WHERE module_id = 1), (SELECT count(*) > 0 FROM types)`
	assert.Equal(t, []string{"1|1"}, s.rows(counts))
	db.Ingest(ingest.Options{Lean: new(true)})
	db.Change(`CREATE VIEW mine AS SELECT count(*) > 0 FROM instructions`)
	assert.Equal(t, []string{"1|1", "1"}, s.rows(counts+"; SELECT * FROM mine"))
	_, err := ingest.Forget(t.Context(), db.Path, []string{db.Beside("shaders")}, ingest.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"0|0"}, s.rows(counts))
	require.ErrorIs(t, queries.Query{SQL: "DROP TABLE temp.types"}.Run(t.Context(), s, nil, &dbtest.Lines{}), store.ErrReadOnly)
}

func TestSuppliedRowsBelongToOneReadOnlyConnection(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute())
	notes := &relation.Relation{
		Name:    "notes",
		Columns: []relation.Column{relation.ModuleID, {Name: "rule", Type: relation.Name}},
		Indexes: []relation.Index{{Columns: []string{"module_id"}}},
	}
	rows := slices.Values([][]driver.Value{{int64(1), "limit"}, {nil, "unreadable"}})
	before := spvtest.Read(t, db.Path)
	s := openSession(t, db, false)
	require.NoError(t, s.Supply(notes, rows))
	assert.Equal(t, []string{"a.spv"}, s.rows(`SELECT path FROM notes JOIN files USING (module_id) WHERE rule = 'LIMIT'`))
	require.ErrorIs(t, queries.Query{SQL: "DELETE FROM _supplied_notes"}.Run(t.Context(), s, nil, &dbtest.Lines{}), store.ErrReadOnly)
	assert.Equal(t, before, spvtest.Read(t, db.Path))

	db.Change(`CREATE TABLE notes AS SELECT 'mine'`)
	assert.Equal(t, []string{"mine", "2"}, s.rows(`SELECT * FROM notes; SELECT count(*) FROM spvdb_notes`))
}
