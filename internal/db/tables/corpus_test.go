package tables_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/schema"
)

func TestConstantsOfEveryWidth(t *testing.T) {
	want := spvtest.Table(t, spvtest.Shared(t, "cases/constants_every_width.tsv"))
	require.Len(t, want, 131)
	db := dbtest.OfModule(t, spvtest.Read(t, spvtest.Shared(t, "cases/constants_every_width.spv")))
	dbtest.Same(t, want, db.Rows(`SELECT constant_id, type, value, bits FROM constants WHERE bits IS NOT NULL`))
	db.Expect(`SELECT capability FROM capability_uses WHERE NOT declared ORDER BY 1`, "Float16", "Int16", "Int8")
}

func TestSamplesAgreeWithSPIRVReflect(t *testing.T) {
	db := dbtest.OfFolder(t, spvtest.Samples(t), true)
	expected := func(name string) []string {
		return spvtest.Table(t, spvtest.Shared(t, "expected/samples-"+name+".tsv"))
	}
	// SPIR-V's Decoration table allows NonWritable on a variable as well as on a struct's members, and
	// Slang puts it on the variable of a StructuredBuffer. SPIRV-Reflect reads only members, so says UAV.
	const misread = `descriptor_type = 'STORAGE_BUFFER' AND resource_type = 'SRV' AND path LIKE 'slang/%' AND
		variable_id IN (SELECT target_id FROM decorations d WHERE d.module_id = b.module_id AND decoration = 'NonWritable')`
	db.Expect(`SELECT count(*) FROM files JOIN bindings b USING (module_id) WHERE `+misread, "14")
	dbtest.Same(t, expected("bindings"), db.Rows(`SELECT path, variable_id, descriptor_set, binding, descriptor_type,
		iif(`+misread+`, 'UAV', coalesce(resource_type, '')), accessed FROM files JOIN bindings b USING (module_id)`))
	for name, query := range map[string]string{ // these two list only some rows
		"members":   `SELECT path, variable_id, name, byte_offset FROM files JOIN block_members USING (module_id) WHERE depth = 0`,
		"interface": `SELECT path, variable_id, direction, location, format FROM files JOIN interface_variables USING (module_id)`,
	} {
		stored := map[string]bool{}
		for _, row := range db.Rows(query) {
			stored[row] = true
		}
		for _, row := range expected(name) {
			assert.True(t, stored[row], "%s lacks %s", name, row)
		}
	}
}

// stockReadsEverything has sqlite3 compute every column of every row.
func stockReadsEverything(t *testing.T, db dbtest.DB) {
	for _, r := range schema.Relations() {
		if r.Storage == "always decoded on demand" {
			continue
		}
		var counts []string
		for _, c := range r.Columns {
			counts = append(counts, fmt.Sprintf("count(%s)", c.Name))
		}
		query := "SELECT " + strings.Join(counts, ", ") + " FROM " + r.Name
		db.Expect(query, strings.TrimSpace(spvtest.Run(t, "", "sqlite3", "-readonly", db.Path, query)))
	}
}

func TestStockSQLiteReadsEveryStoredRelation(t *testing.T) {
	spvtest.Peer(t, "sqlite3")
	db := dbtest.OfFolder(t, spvtest.Repo("testdata"), false)
	stockReadsEverything(t, db)
	const everyOperand = `SELECT count(*) FROM instructions, json_each(operands)`
	db.Expect(everyOperand, strings.TrimSpace(spvtest.Run(t, "", "sqlite3", db.Path, everyOperand)))
	lean := dbtest.OfFolder(t, spvtest.Repo("testdata"), true)
	assert.Equal(t, "0\n", spvtest.Run(t, "", "sqlite3", lean.Path, `SELECT count(*) FROM sqlite_schema WHERE name IN ('instructions', 'types', 'names')`), "absent, never empty")
}

func TestWholeOfSPIRVDatabase(t *testing.T) {
	db := dbtest.OfFolder(t, spvtest.Corpus(t), false)
	db.Expect(`SELECT count(*), count(error), count(DISTINCT module_id), sum(instruction_count), count(reflection_error), sum(has_unknown)
		FROM files LEFT JOIN modules USING (module_id)`, "83660|0|63096|16795299|0|0")
	db.Expect(`SELECT sum(n) FROM files JOIN opcode_counts USING (module_id)`, "16795299")
	db.Expect(`SELECT count(*) FROM files JOIN capabilities USING (module_id) WHERE capability = 'Float64'`, "33")
	stockReadsEverything(t, db)
}
