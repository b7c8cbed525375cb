package virtual_test

import (
	"database/sql"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const modules = 60

// corpus is a lean database with enough modules to be decoded ahead. Some files are copies.
func corpus(t *testing.T) dbtest.DB {
	texts := []string{"Light", "light  ", "LIGHTS", "12", "Inf", "é", "a_b", ""}
	files := spvtest.Files{}
	for i := range modules {
		declarations := fmt.Sprintf(`%%s = OpString "%s"; %%c = OpConstant %%u32 %d; OpName %%c "%[1]s"`, texts[i%len(texts)], i)
		files[fmt.Sprintf("%03d.spv", i)] = spvtest.Compute(declarations)
		if i%7 == 6 {
			files[fmt.Sprintf("%03d copy.spv", i)] = files[fmt.Sprintf("%03d.spv", i-5)]
		}
	}
	return dbtest.OfFolder(t, files.Write(t, t.TempDir()), true)
}

func TestFiltersKeepEveryRowThatSQLiteWould(t *testing.T) {
	db := corpus(t)
	db.Change(`DELETE FROM modules WHERE module_id IN (3, 30, 31)`) // leaves gaps among the ids
	db.Change(`CREATE TABLE plain (module_id INTEGER, position INTEGER, ordinal INTEGER, name TEXT COLLATE NOCASE,
		kind TEXT COLLATE NOCASE, is_id INTEGER, value); INSERT INTO plain SELECT * FROM operands`)
	var decoded, plain []string
	for i, condition := range []string{
		`value = 'light'`, `value = 'light' COLLATE NOCASE`, `value = 'light' COLLATE RTRIM`, `value = 12`, `value = '12'`,
		`value = CAST(12 AS TEXT)`, `value = CAST('12' AS NUMERIC)`, `value = 'é'`, `value = ''`, `value LIKE '1%'`,
		`kind = 'literalstring'`, `kind = 'LiteralString ' COLLATE RTRIM`, `kind = 'literalstring' COLLATE BINARY`,
		`kind LIKE 'literal_t%'`, `kind GLOB 'Literal[S]*'`, `kind LIKE '%string'`, `kind LIKE NULL`,
		`ordinal = '1' AND is_id = 0`, `ordinal = 1.0 AND is_id = 0`, `ordinal LIKE '1%' AND NOT is_id`, `ordinal = 'one'`,
		`kind IN ('IdRef', 'idref', 'Capability', 'a', 'b', 'c') AND ordinal IN (0, 1) AND module_id IN (2, 3, 4)`,
		`kind = 'Capability' OR name = 'Value'`, `(kind, ordinal) IN (VALUES ('IdRef', 0), ('Capability', 0))`,
	} {
		for _, from := range []string{"%s", "files CROSS JOIN %s USING (module_id)"} {
			query := fmt.Sprintf("SELECT %d, module_id, position, ordinal FROM %s WHERE %s", i, from, condition)
			decoded = append(decoded, strings.Replace(query, "%s", "operands", 1))
			plain = append(plain, strings.Replace(query, "%s", "plain", 1))
		}
	}
	want := db.Rows(strings.Join(plain, ";"))
	require.NotEmpty(t, want)
	dbtest.Same(t, want, db.Rows(strings.Join(decoded, ";")))
}

// firstRow reads one row, and returns how many modules were decoded for it.
func firstRow(t *testing.T, reader *store.Reader, query string) int64 {
	before := reader.Decodes()
	require.NoError(t, reader.Query(t.Context(), query, nil, func(rows *sql.Rows) error {
		assert.True(t, rows.Next(), query)
		return nil
	}))
	return reader.Decodes() - before
}

func TestNoModuleIsDecodedWithoutNeed(t *testing.T) {
	reader := corpus(t).Open()
	for query, want := range map[string]int64{
		`SELECT * FROM operands LIMIT 1`:                                                             1,
		`SELECT count(*) FROM operands WHERE module_id IN (5, 50)`:                                   2,
		`SELECT count(*) FROM operands WHERE kind IN ('IdRef', 'Capability') AND is_id = 0`:          modules,
		`SELECT count(*) FROM operands WHERE kind = 'IdRef' OR name = 'Value'`:                       modules,
		`SELECT count(*) FROM types JOIN instructions USING (module_id) WHERE opcode = 'OpConstant'`: modules,
	} {
		assert.Equal(t, want, firstRow(t, reader, query), query)
	}
}

func TestAQueryThatStopsEarlyLeavesNoGoroutine(t *testing.T) {
	reader := corpus(t).Open()
	firstRow(t, reader, `SELECT * FROM operands WHERE value = 40`)
	stacks := make([]byte, 1<<20)
	assert.NotContains(t, string(stacks[:runtime.Stack(stacks, true)]), "parallel.Run")
}

func TestADamagedModuleFailsOnlyTheQueriesThatReadIt(t *testing.T) {
	db := corpus(t)
	db.Change(`UPDATE _content SET packed = x'00' WHERE module_id = 50`)
	_, err := db.Try(false, `SELECT count(*) FROM operands WHERE kind = 'none such'`)
	require.ErrorContains(t, err, "module 50")
	db.Expect(`SELECT count(DISTINCT module_id) FROM modules m CROSS JOIN operands USING (module_id) WHERE m.module_id + 0 <> 50`,
		fmt.Sprint(modules-1))
}
