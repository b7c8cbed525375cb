package columnar_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/base/columnar"
)

type row struct {
	N *int64   `parquet:"n,optional"`
	F *float64 `parquet:"f,optional"`
	S *string  `parquet:"s,optional"`
}

var fields = []columnar.Field{{"n", columnar.Int64}, {"f", columnar.Double}, {"s", columnar.Text}}

func add[T any](c *columnar.Column, value *T, add func(T)) {
	if value == nil {
		c.AddNull()
	} else {
		add(*value)
	}
}

// roundTrip checks that parquet-go reads the rows that were written.
func roundTrip(t *testing.T, rows []row) *parquet.File {
	var out bytes.Buffer
	f := columnar.NewFile(&out, "rows", fields)
	for _, r := range rows {
		add(f.Columns[0], r.N, f.Columns[0].AddInt64)
		add(f.Columns[1], r.F, f.Columns[1].AddDouble)
		add(f.Columns[2], r.S, f.Columns[2].AddText)
		require.NoError(t, f.EndRows())
	}
	written, err := f.Finish()
	require.NoError(t, err)
	require.EqualValues(t, len(rows), written)

	read, err := parquet.Read[row](bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	require.True(t, assert.ObjectsAreEqual(rows, read))
	file, err := parquet.OpenFile(bytes.NewReader(out.Bytes()), int64(out.Len()))
	require.NoError(t, err)
	return file
}

func TestNoRowsOnlyNullsAndExtremes(t *testing.T) {
	roundTrip(t, []row{})
	roundTrip(t, []row{{}, {}})
	roundTrip(t, []row{{new(int64(math.MinInt64)), new(math.Inf(-1)), new("")}, {new(int64(0)), new(0.0), new("\x00")}})
}

func TestManyDistinctValuesFillSeveralRowGroups(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]row, 100_000)
	for i := range rows {
		if n := random.Int64() >> random.IntN(64); n%5 != 0 {
			rows[i] = row{new(n - 3), new(float64(n) / 4), new(fmt.Sprint(n))}
		}
	}
	assert.Greater(t, len(roundTrip(t, rows).RowGroups()), 1)
}

func TestStatisticsBoundTheValues(t *testing.T) {
	chunks := roundTrip(t, []row{{N: new(int64(7)), S: new("é")}, {N: new(int64(-2)), S: new("Z")}, {}}).RowGroups()[0].ColumnChunks()
	var found []string
	for _, chunk := range chunks {
		least, greatest, _ := chunk.(*parquet.FileColumnChunk).Bounds()
		found = append(found, fmt.Sprint(least, greatest, chunk.(*parquet.FileColumnChunk).NullCount()))
	}
	assert.Equal(t, []string{"-2 7 1", "<null> <null> 3", "Z é 1"}, found)

	long := roundTrip(t, []row{{S: new(strings.Repeat("x", 1000))}}).Metadata().RowGroups[0].Columns[2]
	assert.Empty(t, long.MetaData.Statistics.MaxValue)
}

func TestAColumnThatIsShortIsAnError(t *testing.T) {
	f := columnar.NewFile(&bytes.Buffer{}, "rows", fields)
	f.Columns[0].AddInt64(1)
	_, err := f.Finish()
	require.ErrorContains(t, err, "column f has 0 of 1 rows")
}
