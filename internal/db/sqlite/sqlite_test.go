package sqlite

import (
	"database/sql/driver"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func openAt(t *testing.T, path string) *Conn {
	c, err := Open(t.Context(), path, Options{Mode: Create})
	require.NoError(t, err)
	t.Cleanup(func() { _ = c.Close() })
	return c
}

func openNew(t *testing.T) *Conn { return openAt(t, filepath.Join(t.TempDir(), "a.db")) }

func rowsOf(t *testing.T, c *Conn, query string) (rows [][]driver.Value) {
	require.NoError(t, c.Values(query, func(row []driver.Value) bool {
		rows = append(rows, slices.Clone(row))
		return true
	}))
	return rows
}

func TestInsertsAreTheSameWithoutTheDriversPrivateField(t *testing.T) {
	defer func(field string) { handleField = field }(handleField)
	values := []driver.Value{nil, int64(math.MinInt64), 1.0, math.Inf(1), "", "a\x00é", []byte{0, 255}}
	var want [][]driver.Value
	for i := range 2*rowsPerInsert + 3 {
		want = append(want, []driver.Value{int64(i), values[i%len(values)], values[i/2%len(values)]})
	}
	for _, field := range []string{handleField, "gone", "c"} { // the last is there, and is no handle
		fast := field == "pstmt"
		handleField = field
		c := openNew(t)
		require.NoError(t, c.ExecAll("CREATE TABLE t (id INTEGER PRIMARY KEY, a, b)", "CREATE TABLE blobs (b)"))
		in, err := NewInserter(c, "t", 3)
		require.NoError(t, err)
		assert.Equal(t, fast, in.many.handle != 0, "if the driver has renamed its field, ingest is slower")
		in.Close()

		require.NoError(t, Fill(c, "t", 3, slices.Values(want)))
		assert.Equal(t, want, rowsOf(t, c, "SELECT * FROM t"))
		assert.True(t, IsMistake(Fill(c, "t", 3, slices.Values(want[:1]))), "a broken constraint is reported")
		require.NoError(t, Fill(c, "blobs", 1, slices.Values([][]driver.Value{{[]byte{}}})))
		assert.Equal(t, [][]driver.Value{{"blob"}}, rowsOf(t, c, "SELECT typeof(b) FROM blobs"))
	}
}

func TestDatesComeBackAsTheyWereStored(t *testing.T) {
	c := openNew(t)
	const day, moment = "2024-03-01", "2024-03-01T12:30:00.500+02:00"
	require.NoError(t, c.ExecAll(`CREATE TABLE t (a date, "b c" TIMESTAMP, n)`, `CREATE VIEW v AS SELECT * FROM t`))
	require.NoError(t, c.Exec(`INSERT INTO t VALUES (?1, ?2, 1), (?2, 7, 2)`, day, moment))
	for query, want := range map[string][][]driver.Value{
		`SELECT * FROM v ORDER BY n DESC -- last first`:                               {{moment, int64(7), int64(2)}, {day, moment, int64(1)}},
		`WITH c AS (SELECT a FROM t LIMIT 1) SELECT a, (SELECT a FROM c), a FROM c`:   {{day, day, day}},
		`UPDATE t SET n = 1 WHERE n = 1 RETURNING max(n, 0), *, t.a, a x, "b c" AS y`: {{int64(1), day, moment, int64(1), day, day, moment}},
	} {
		rewritten := c.WithDatesAsText(query)
		assert.Equal(t, want, rowsOf(t, c, rewritten))
		assert.Equal(t, namesOf(t, c, query), namesOf(t, c, rewritten))
	}
}

func namesOf(t *testing.T, c *Conn, query string) (names []string) {
	columns, err := c.raw.(describer).ColumnInfo(query)
	require.NoError(t, err)
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}

func TestRegexp(t *testing.T) {
	c := openNew(t)
	got, err := Get[string](c, `SELECT json_array('OpFAdd' REGEXP '^Op[FI]Add$', 'OpFAdd' REGEXP 'fadd', 'OpFAdd' REGEXP '(?i)fadd',
		'é' NOT REGEXP '^.$', 128 REGEXP '^\d{3}$', NULL REGEXP 'a', 'a' REGEXP NULL)`)
	require.NoError(t, err)
	assert.Equal(t, "[1,0,1,0,1,null,null]", got)
	_, err = Get[bool](c, `SELECT 'a' REGEXP '('`)
	assert.ErrorContains(t, err, "missing closing )")
}

func TestAPathMeansWhatItDoesToOtherPrograms(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "real", "sub"), 0o777))
	if err := os.Symlink(filepath.Join("real", "sub"), filepath.Join(dir, "link")); err != nil {
		t.Skip("this system makes no links:", err)
	}
	path := dir + "/link/../x.db"
	lock, err := AcquireLock(t.Context(), path, 0)
	require.NoError(t, err)
	require.NoError(t, openAt(t, path).Exec("CREATE TABLE t (x)"))
	assert.FileExists(t, filepath.Join(dir, "real", "x.db"))
	assert.FileExists(t, filepath.Join(dir, "real", "x.db"+lockSuffix))
	require.NoError(t, lock.Release())
	assert.Empty(t, rowsOf(t, openAt(t, path), "SELECT * FROM t"))
	assert.NoFileExists(t, filepath.Join(dir, "x.db"))
}
