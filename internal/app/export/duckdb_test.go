package export_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/app/export"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/schema"
)

// duck runs SQL in which each relation of the export is a view.
func duck(t *testing.T, dir, query string) []string {
	views := ""
	for _, r := range schema.Relations() {
		views += "CREATE VIEW " + r.Name + " AS FROM '" + r.Name + "/*.parquet';"
	}
	return strings.Split(strings.TrimSuffix(spvtest.Run(t, dir, "duckdb", "-list", "-noheader", "-nullvalue", "NULL", "-c", views+query), "\n"), "\n")
}

func TestDuckDBGetsTheSameAnswers(t *testing.T) {
	spvtest.Peer(t, "duckdb")
	db, dir := dbtest.Of(t, dbtest.EveryKind(t)), t.TempDir()
	exportTo(t, db, dir, export.All)
	var ours, theirs []string
	for _, r := range schema.Relations() {
		columns := "'" + r.Name + "'"
		for _, c := range r.Columns {
			if c.Type != "mixed" {
				columns += `, "` + c.Name + `"`
			}
		}
		theirs = append(theirs, "SELECT "+columns+" FROM "+r.Name)
		ours = append(ours, "SELECT "+strings.Replace(columns, `"module_id"`, "(SELECT sha256 FROM modules m WHERE m.module_id = t.module_id)", 1)+" FROM "+r.Name+" t")
	}
	lines := strings.Join(db.Rows(strings.Join(ours, ";")), "\n") // embedded source has several in one row
	dbtest.Same(t, strings.Split(lines, "\n"), duck(t, dir, strings.Join(theirs, ";")))
	for _, query := range []string{
		`SELECT path FROM files JOIN capabilities USING (module_id) WHERE capability = 'Float64' ORDER BY 1`,
		`SELECT opcode, sum(n) FROM opcode_counts GROUP BY 1 ORDER BY 2, lower(opcode)`,
		`SELECT path, type, value, bits FROM files JOIN constants USING (module_id) WHERE value IN (0.1, -2.5) ORDER BY 1, 3`,
	} {
		db.Expect(query, duck(t, dir, query)...)
	}
	assert.Equal(t, []string{"1.8446744073709552e+19|0xfffffffffffffffe"}, duck(t, dir, `SELECT value, bits FROM spec_constants WHERE name = 'huge'`))
}

func TestExportsFromManyMachinesAreOneDataset(t *testing.T) {
	shared, dir := spvtest.Compute("OpCapability Float64"), t.TempDir()
	first, second := dbtest.Of(t, spvtest.Files{"a.spv": shared}), dbtest.Of(t, spvtest.Files{"0.spv": spvtest.Compute(), "b.spv": shared})
	for _, db := range []dbtest.DB{first, second, first} {
		exportTo(t, db, dir, export.All)
	}
	assert.Equal(t, []string{"3|2"}, duck(t, dir, `SELECT count(*), count(DISTINCT module_id) FROM modules`))
	assert.Equal(t, []string{"a.spv", "b.spv"}, duck(t, dir, `SELECT path FROM files JOIN (SELECT DISTINCT * FROM capabilities) USING (module_id) WHERE capability = 'Float64' ORDER BY 1`))
}
