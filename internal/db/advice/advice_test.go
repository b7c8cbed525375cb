package advice_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/db/advice"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/queries"
	"github.com/spvdb/spvdb/schema"
)

func warningsOf(sql string) string {
	return strings.Join(advice.ImpossibleNames(tables.Catalog, sql, map[string]string{"s": "Compute"}), "\n")
}

func TestANameThatAColumnCannotHoldGetsASuggestion(t *testing.T) {
	const compute = "stage is never 'Compute'; did you mean 'GLCompute'?"
	for _, sql := range []string{
		`SELECT * FROM entry_points WHERE stage = 'Compute'`,
		`SELECT * FROM files f, entry_points e WHERE e.STAGE <> 'Compute' OR "stage" IS NOT 'Compute'`,
		`SELECT * FROM files JOIN entry_points USING (module_id) WHERE stage NOT IN ('Vertex', 'Compute')`,
		`SELECT * FROM entry_points WHERE 'Compute' = entry_points.stage`,
		`SELECT * FROM entry_points WHERE stage == :s`,
		`SELECT CASE stage WHEN 'Vertex' THEN 1 WHEN 'Compute' THEN 2 END FROM entry_points`,
		`WITH e AS (SELECT * FROM entry_points) SELECT * FROM e WHERE e.stage = 'Compute'`,
		`SELECT * FROM mine JOIN entry_points AS e WHERE e.stage = 'Compute'`,
	} {
		assert.Equal(t, compute, warningsOf(sql), sql)
	}
	for sql, want := range map[string]string{
		`instructions WHERE opcode = 'FAdd'`:                                  "did you mean 'OpFAdd'?",
		`instructions WHERE opcode = 'OpKil'`:                                 "did you mean 'OpKill'?",
		`bindings WHERE descriptor_type = 'UniformBuffer'`:                    "did you mean 'UNIFORM_BUFFER'?",
		`bindings WHERE descriptor_type = 'VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE'`: "did you mean 'SAMPLED_IMAGE'?",
		`types WHERE kind = 'OpTypeStruct'`:                                   "did you mean 'Struct'?",
		`capabilities WHERE capability = 'Flaot64'`:                           "did you mean 'Float64'?",
		`modules WHERE byte_order = 'native'`:                                 "it is one of big, little",
		`entry_points WHERE stage = 'Pixel'`:                                  "Fragment, GLCompute",
	} {
		assert.Contains(t, warningsOf("SELECT * FROM "+sql), want)
	}
}

func TestWhatMayMatchGetsNoWarning(t *testing.T) {
	for _, sql := range []string{
		`SELECT * FROM entry_points WHERE stage = 'glcompute' OR stage = '9999' OR name = 'Compute'`,
		`SELECT * FROM entry_points WHERE stage = 'GL' || 'Compute' OR 'x' || stage = 'xVertex' OR stage LIKE '%Compute'`,
		`SELECT * FROM entry_points WHERE stage >= 'Compute' OR substr(stage, 3) = 'Compute' -- stage = 'Compute'`,
		`SELECT substr(stage, 3) AS stage FROM entry_points GROUP BY 1 HAVING stage = 'Compute'`,
		`SELECT * FROM mine WHERE stage = 'Compute'`,
		`SELECT * FROM entry_points e, mine m WHERE m.stage = 'Compute'`,
		`WITH s (stage) AS (VALUES ('Compute')) SELECT * FROM s, entry_points WHERE s.stage = 'Compute'`,
		`SELECT * FROM types t JOIN operands o USING (module_id) WHERE o.kind = 'IdRef' AND t.kind = 'Int'`,
		`SELECT * FROM entry_points WHERE stage = :absent`,
		`stage = '`, `stage IN (`, `CASE stage WHEN`, `. stage = :`,
	} {
		assert.Empty(t, warningsOf(sql), sql)
	}
	for _, q := range queries.Library() {
		assert.Empty(t, warningsOf(q.SQL), q.Name)
	}
	for _, r := range schema.Relations() {
		assert.Empty(t, warningsOf(r.Example), r.Name)
	}
}

func TestEveryValueInADatabaseIsInItsColumnsVocabulary(t *testing.T) {
	db := dbtest.OfFolder(t, spvtest.Repo("testdata/shaders"), false)
	db.Ingest(ingest.Options{}, spvtest.Repo("testdata/cases"))
	checked := 0
	for _, r := range schema.Relations() {
		for _, c := range r.Columns {
			names := advice.Vocabulary(r.Name, c.Name)
			if names == nil {
				continue
			}
			for _, value := range db.Rows(fmt.Sprintf("SELECT DISTINCT %s FROM %s WHERE %[1]s IS NOT NULL", c.Name, r.Name)) {
				if _, err := strconv.Atoi(value); err != nil {
					assert.True(t, slices.Contains(names, value), "%s.%s holds %s", r.Name, c.Name, value)
					checked++
				}
			}
		}
	}
	assert.Greater(t, checked, 1000)
}
