package schema_test

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/schema"
)

// everyKind has rows for every relation and for every example.
func everyKind(t *testing.T) string {
	files := spvtest.Files{
		"damaged.spv": []byte("not a module"),
		"odd.spv":     spvtest.Compute(`OpCapability 999999; %s = OpExtInstImport "Vendor.future"; %_ = OpExtInst %void %s 3 9; 60000 7`),
		"debug.spv": spvtest.Compute(`%f = OpString "a.comp"; OpSource GLSL 450 %f "void main() {}"; OpName %main "\xff"`,
			"%_ = OpFAdd %f32 %f32(3.1415) %f32(0x7fc00000); %_ = OpIAdd %u64 %u64(18446744073709551615) %u64(1)"),
		"many ids.spv": spvtest.Compute(strings.Repeat("%_ = OpUndef %f32\n", 5000)),
	}
	maps.Copy(files, dbtest.EveryKind(t))
	return files.Write(t, t.TempDir())
}

func measured(t *testing.T, dir string, lean bool) dbtest.DB {
	db := dbtest.OfFolder(t, dir, lean)
	db.Measure("chip", "driver", map[string]string{"shaders/mesh.frag.spv": "64 16 0 900", "shaders/normals.geom.spv": "crashed: at once"})
	return db
}

func TestEveryRelationIsTheSameFullLeanMergedAndRebuilt(t *testing.T) {
	dir := everyKind(t)
	full, lean, merged := measured(t, dir, false), measured(t, dir, true), dbtest.New(t)
	want := full.Dump()
	for _, r := range schema.Relations() {
		require.NotEqual(t, []string{"0"}, lean.Rows("SELECT count(*) FROM "+r.Name), "%s has no row to compare", r.Name)
		if !slices.ContainsFunc(r.Columns, func(c schema.Column) bool { return c.Name == "module_id" }) && r.Name != "meta" {
			query := "SELECT * FROM " + r.Name
			if r.Name == "builds" { // whose time is the clock's
				query = "SELECT label, ordinal, meta, files FROM builds"
			}
			dbtest.Same(t, full.Rows(query), lean.Rows(query))
		}
	}
	dbtest.Same(t, want, lean.Dump())
	dbtest.Same(t, full.Rows(`SELECT * FROM main.instructions`), lean.Rows(`SELECT * FROM instructions`))

	half := dbtest.OfFolder(t, dir, false)
	_, err := ingest.Forget(t.Context(), half.Path, []string{filepath.Join(dir, "cases")}, ingest.Options{})
	require.NoError(t, err)
	_, err = ingest.Merge(t.Context(), merged.Path, []ingest.Source{{Path: half.Path}, {Path: lean.Path}}, ingest.Options{})
	require.NoError(t, err)
	dbtest.Same(t, want, merged.Dump())

	full.Ingest(ingest.Options{Lean: new(true)})
	lean.Ingest(ingest.Options{Lean: new(false)})
	full.Expect(`SELECT lean FROM meta`, "1")
	lean.Expect(`SELECT lean FROM meta`, "0")
	dbtest.Same(t, want, full.Dump())
	dbtest.Same(t, want, lean.Dump())
}

func TestEveryExampleHasRowsAndEveryColumnIsDocumented(t *testing.T) {
	dir := everyKind(t)
	for _, db := range []dbtest.DB{measured(t, dir, false), measured(t, dir, true)} {
		for _, r := range schema.Relations() {
			assert.NotEmpty(t, db.Rows(r.Example), r.Example)
			var names []string
			for _, c := range r.Columns {
				assert.NotEmpty(t, c.Description, "%s.%s", r.Name, c.Name)
				names = append(names, c.Name)
			}
			db.Expect("SELECT name FROM pragma_table_info('"+r.Name+"')", names...)
		}
	}
}

func TestFiltersGiveTheSameRowsStoredAndOnDemand(t *testing.T) {
	dir := everyKind(t)
	full, lean := dbtest.OfFolder(t, dir, false), dbtest.OfFolder(t, dir, true)
	for _, query := range []string{
		`SELECT module_id, position FROM instructions WHERE opcode = 'opkill'`,
		`SELECT module_id, position FROM instructions WHERE opcode IN ('60000', 'OPSWITCH') OR ext_op = 'log2'`,
		`SELECT module_id, position FROM instructions WHERE opcode LIKE 'opatomic%'`,
		`SELECT module_id, position FROM instructions WHERE opcode GLOB 'OpS*' OR (module_id = 4 AND result_id = 3) OR opcode = 'OpStore'`,
		`SELECT module_id, ext_set FROM instructions WHERE ext_op = '3' OR ext_op LIKE 'po_' OR opcode = 60000`,
		`SELECT count(*) FROM instructions WHERE opcode = 'OpKill  ' COLLATE RTRIM OR opcode = 'opnop' COLLATE BINARY`,
		`SELECT opcode, count(*), count(DISTINCT module_id) FROM instructions GROUP BY opcode`,
		`SELECT opcode FROM instructions ORDER BY opcode COLLATE BINARY DESC LIMIT 30`,
		`SELECT path, (SELECT count(*) FROM instructions i WHERE i.module_id = f.module_id AND opcode = 'OpLoad') FROM files f`,
		`SELECT class, count(*) FROM instructions JOIN grammar_opcodes USING (opcode) WHERE class IN ('Image', 'Atomic') GROUP BY 1`,
		`SELECT position FROM instructions WHERE module_id = '3' AND result_id = 7.0`,
		`SELECT count(*) FROM instructions WHERE module_id = 2 AND result_id IS NULL`,
		`SELECT module_id, position FROM instructions WHERE result_id = 4999`,
		`SELECT u.module_id, u.position, d.opcode FROM instructions u LEFT JOIN instructions d ON d.module_id = u.module_id AND d.result_id = u.operands->>0 WHERE u.opcode = 'OpStore'`,
		`SELECT module_id, name FROM types WHERE kind = 'struct' AND module_id BETWEEN 3 AND 9`,
		`SELECT module_id, constant_id FROM constants WHERE value = 0.1`,
	} {
		rows := full.Rows(query)
		require.NotEmpty(t, rows, query)
		dbtest.Same(t, rows, lean.Rows(query))
	}
}

func TestOrderingByOpcode(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Assemble("OpCapability Shader; OpCapability Int8; OpMemoryModel Logical GLSL450; OpNop"))
	db.Expect(`SELECT opcode FROM instructions ORDER BY opcode`, "OpCapability", "OpCapability", "OpMemoryModel", "OpNop")
	db.Expect(`SELECT opcode FROM instructions ORDER BY opcode DESC`, "OpNop", "OpMemoryModel", "OpCapability", "OpCapability")
	assert.NotContains(t, strings.Join(db.Rows(`EXPLAIN QUERY PLAN SELECT opcode, count(*) FROM instructions GROUP BY 1 ORDER BY 2 DESC`), " "), "FOR GROUP BY")
}

func TestCommonQuestionsScanNoLargeTable(t *testing.T) {
	db := dbtest.OfFolder(t, "../testdata/shaders", false)
	for _, query := range []string{
		`SELECT path FROM files JOIN capabilities USING (module_id) WHERE capability = 'float64'`,
		`SELECT DISTINCT path FROM files JOIN instructions USING (module_id) WHERE opcode = 'OpKill'`,
		`SELECT i.* FROM files JOIN instructions i USING (module_id) WHERE path = 'a.spv' ORDER BY position`,
		`SELECT d.opcode FROM instructions u JOIN instructions d ON d.module_id = u.module_id AND d.result_id = u.operands->>0 WHERE u.opcode = 'OpKill'`,
		`SELECT module_id FROM instructions WHERE opcode IN ('OpKill', 'OpTerminateInvocation')`,
		`SELECT path FROM files JOIN modules USING (module_id) WHERE sha256 = 'ab'`,
	} {
		plan := func(query string) string { return strings.Join(db.Rows("EXPLAIN QUERY PLAN "+query), "\n") + "\n" }
		assert.NotRegexp(t, `SCAN \S+( USING.*| VIRTUAL TABLE INDEX 0:)?\n`, plan(query), query)
		assert.NotContains(t, plan(strings.ReplaceAll(query, "instructions", "main.instructions")), "SCAN", "as other clients see it: "+query)
	}
}
