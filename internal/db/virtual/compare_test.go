package virtual

import (
	"database/sql/driver"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

func TestEveryOutcomeOfSQLitesIsForeseen(t *testing.T) {
	conn, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "values.db"), sqlite.Options{Mode: sqlite.Create})
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.ExecAll("CREATE TABLE v (mixed, number INTEGER, text TEXT)",
		`INSERT INTO v SELECT column1, iif(typeof(column1) = 'integer', column1, NULL), iif(typeof(column1) = 'text', column1, NULL) FROM (VALUES
		(0), (-1), (77), (100), (9007199254740993), (9007199254740992.0), (77.0), (0.5), (1e999), (-1e999), (''), (' '), ('!'), ('77'), (' 77'), ('077'), ('+77'),
		('77.0'), ('1e2'), ('9'), ('1.3'), ('2D'), ('Inf'), ('-Inf'), ('Scope'), ('scope'), ('Scope '), ('_'), ('[]'), ('é'), (x'3737'), (x''))`))
	for column, affinity := range map[string]affinity{"mixed": noAffinity, "number": numericAffinity, "text": textAffinity} {
		for _, value := range []string{"b.mixed", "+b.mixed", "b.number", "b.text", "CAST(b.mixed AS NUMERIC)", "CAST(b.mixed AS TEXT)"} {
			for _, collation := range []string{"BINARY", "NOCASE", "RTRIM"} {
				query := fmt.Sprintf("SELECT a.%s, %s, (a.%[1]s COLLATE %[3]s > %[2]s) - (a.%[1]s COLLATE %[3]s < %[2]s) AS o FROM v a, v b WHERE o NOTNULL",
					column, value, collation)
				rows := 0
				require.NoError(t, conn.Values(query, func(row []driver.Value) bool {
					rows++
					foreseen := compare(relation.CellOf(row[0]), relation.CellOf(row[1]), affinity)
					return assert.NotZero(t, foreseen&outcomeOf(int(row[2].(int64))), "%#v: %s", row, query)
				}))
				assert.Positive(t, rows)
			}
		}
	}
	assert.Equal(t, less, compare(relation.IntCell(76), relation.IntCell(77), noAffinity))
	assert.Equal(t, greater, compare(relation.StringCell("Scope"), relation.IntCell(77), noAffinity))
}
