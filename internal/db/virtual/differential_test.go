package virtual_test

import (
	"database/sql"
	"database/sql/driver"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first generated query")
	seeds     = flag.Uint64("queries", 500, "how many queries to generate")
)

// databases hold the same rows three ways. The plain tables have no index, view or virtual table.
type databases struct {
	t          *testing.T
	full, lean *store.Reader
	plain      *sqlite.Conn
	tables     []table
}

func scanAll(rows *sql.Rows) (all [][]driver.Value, err error) {
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		row, targets := make([]driver.Value, len(columns)), make([]any, len(columns))
		for i := range row {
			targets[i] = (*any)(&row[i])
		}
		err = rows.Scan(targets...)
		all = append(all, row)
	}
	return all, err
}

func (d *databases) ask(db *store.Reader, query string) (all [][]driver.Value) {
	require.NoError(d.t, db.Query(d.t.Context(), query, nil, func(rows *sql.Rows) (err error) {
		all, err = scanAll(rows)
		return err
	}), query)
	return all
}

func setUp(t *testing.T) *databases {
	files := spvtest.Files{"empty.spv": nil}
	for _, name := range []string{"cases/newer_opcodes.spv", "cases/wide_literals.spv", "shaders/tonemap.frag.spv"} {
		files[name] = spvtest.Read(t, spvtest.Repo("testdata/"+name))
	}
	for i := range 18 { // a scan decodes ahead only once it has come far enough
		files[fmt.Sprint("small/", i, ".spv")] = spvtest.Compute(fmt.Sprintf("%%_ = OpCopyObject %%u32 %%u32(%d)", i))
	}
	dir := files.Write(t, t.TempDir())
	d := &databases{t: t, full: dbtest.OfFolder(t, dir, false).Open(), lean: dbtest.OfFolder(t, dir, true).Open()}
	var err error
	d.plain, err = sqlite.Open(t.Context(), dbtest.New(t).Path, sqlite.Options{Mode: sqlite.Create})
	require.NoError(t, err)
	t.Cleanup(func() { _ = d.plain.Close() })
	require.NoError(t, d.plain.Exec("BEGIN"))
	for _, r := range tables.Catalog.Relations {
		if r.Hidden() || !r.PerModule() {
			continue
		}
		columns, rows := r.AllColumns(), d.ask(d.lean, "SELECT * FROM "+r.Name)
		require.NoError(t, d.plain.Exec("CREATE TABLE "+r.Name+" ("+catalog.Declarations(columns)+")"))
		require.NoError(t, sqlite.Fill(d.plain, r.Name, len(columns), slices.Values(rows)))
		if len(rows) > 0 {
			d.tables = append(d.tables, table{r.Name, columns, rows})
		}
	}
	return d
}

func texts(rows [][]driver.Value, ordered bool) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = fmt.Sprintf("%#v", row)
	}
	if !ordered {
		slices.Sort(lines)
	}
	return lines
}

// compare returns how many rows the query gave.
func (d *databases) compare(query string, ordered bool) int {
	rows, err := d.plain.SQL.QueryContext(d.t.Context(), query)
	require.NoError(d.t, err, query)
	defer rows.Close()
	plain, err := scanAll(rows)
	require.NoError(d.t, err, query)
	require.NoError(d.t, rows.Err(), query)
	want := texts(plain, ordered)
	for mode, db := range map[string]*store.Reader{"full": d.full, "lean": d.lean} {
		got := texts(d.ask(db, query), ordered)
		assert.True(d.t, slices.Equal(want, got), "a %s database gives %d rows %.80v, and plain tables %d rows %.80v\n%s",
			mode, len(got), got[:min(len(got), 2)], len(want), want[:min(len(want), 2)], query)
	}
	return len(want)
}

func TestFullLeanAndPlainTablesAnswerAlike(t *testing.T) {
	d := setUp(t)
	answered := uint64(0)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		g := generator{rand.New(rand.NewPCG(seed, 0)), d.tables, 0}
		query, ordered := g.query()
		if d.compare(fmt.Sprint(query, " -- seed ", seed), ordered) > 0 {
			answered++
		}
	}
	assert.Greater(t, answered, *seeds/2, "most queries have rows")
}

func TestOuterJoinsKeepEveryInstruction(t *testing.T) {
	d := setUp(t)
	for _, join := range []string{"RIGHT", "FULL"} {
		for _, query := range []string{
			`SELECT i.module_id FROM entry_points e JOIN instructions i ON e.module_id = i.module_id AND e.stage = 'Fragment'`,
			`SELECT i.opcode FROM (SELECT 'OpLoad' AS name) w JOIN instructions i ON i.opcode = w.name`,
			`SELECT i.opcode FROM (SELECT 'OpLoad' AS name) w JOIN instructions i ON i.opcode = w.name WHERE i.opcode LIKE 'OpL%'`,
			`SELECT i.opcode FROM (SELECT 3 AS id) w JOIN instructions i ON i.module_id + 0 = w.id WHERE i.module_id = 3`,
		} {
			assert.Positive(t, d.compare(strings.Replace(query, "JOIN", join+" JOIN", 1), false))
		}
	}
}

func TestAnINIsOneScan(t *testing.T) {
	d := setUp(t)
	decodes := func(condition string) int64 {
		before := d.lean.Decodes()
		assert.Positive(t, d.compare("SELECT module_id, position, ordinal FROM operands WHERE "+condition, false))
		return d.lean.Decodes() - before
	}
	one := decodes("value = 7")
	assert.Equal(t, one, decodes("value IN (7, 8, 9.0, 'Logical', NULL) AND ordinal IN (SELECT 0 UNION SELECT 2)"))
	plan := d.ask(d.lean, "EXPLAIN QUERY PLAN SELECT position FROM operands WHERE value IN (7, 8)")
	assert.Contains(t, fmt.Sprint(plan), `"IsList":true`)
}
