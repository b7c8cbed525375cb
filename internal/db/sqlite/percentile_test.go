package sqlite_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/sqlite"
)

func TestPercentiles(t *testing.T) {
	conn, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "x.db"), sqlite.Options{Mode: sqlite.Create})
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.ExecAll("CREATE TABLE t (x)", "INSERT INTO t VALUES (40), (NULL), (10), (20.0), (30)"))
	for query, wanted := range map[string]string{
		"SELECT median(x) || ' ' || percentile(x, 0) || ' ' || percentile(x, 90) || ' ' || percentile(x, 100) FROM t": "25.0 10.0 37.0 40.0",
		"SELECT quote(median(x)) FROM t WHERE x ISNULL":                                                               "NULL",
		"SELECT quote(median(x)) FROM t WHERE false":                                                                  "NULL",
		"SELECT group_concat(m) FROM (SELECT median(x) OVER (ORDER BY rowid ROWS 1 PRECEDING) m FROM t)":              "40.0,40.0,10.0,15.0,25.0",
	} {
		got, err := sqlite.Get[string](conn, query)
		require.NoError(t, err, query)
		assert.Equal(t, wanted, got, query)
	}
	for query, wanted := range map[string]string{
		"SELECT median('12')":              `takes finite numbers, and was given "12"`,
		"SELECT percentile(x, 101) FROM t": "from 0 to 100",
		"SELECT percentile(1, x) FROM t":   "one P",
	} {
		_, err := sqlite.Get[string](conn, query)
		assert.ErrorContains(t, err, wanted, query)
	}
}
