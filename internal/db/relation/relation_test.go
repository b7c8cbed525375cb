package relation_test

import (
	"database/sql/driver"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

func TestCellsKeepTheDriversValues(t *testing.T) {
	for _, value := range []driver.Value{nil, int64(0), int64(-1), int64(1 << 40), -0.5, "", "text", []byte{0, 1}} {
		assert.Equal(t, value, rel.CellOf(value).Value())
	}
}

func TestATapePlaysWhatWasRecorded(t *testing.T) {
	cells := []rel.Cell{
		{}, rel.IntCell(0), rel.IntCell(247), rel.IntCell(248), rel.IntCell(-1), rel.RealCell(0),
		rel.StringCell(""), rel.StringCell("text"), rel.BlobCell([]byte{0xff}),
	}
	var recorder rel.Recorder
	recorder.Record(cells)
	tape := recorder.Take()
	recorder.Record(cells[1:])

	played := make([]rel.Cell, len(cells))
	tape.Play(played[:4])
	tape.Play(played[4:])
	assert.Equal(t, cells, played)
}

// scaled is the numbers 1 and 2, and in a lazy column each times what analyse returns.
func scaled(analyse func(*analysis.Unit) (int, error)) *rel.Relation {
	items := func(*analysis.Unit) ([]int, error) { return []int{1, 2}, nil }
	product := rel.Int("product", "", func(n rel.With[int, int]) int { return n.Item * n.Analysis })
	itself := func(n int) int { return n }
	fields := rel.Lift(itself, rel.Int("n", "", itself), rel.Lazy(analyse, product))
	return rel.Define(rel.Relation{Name: "scaled"}, items, fields...)
}

func TestALazyColumnIsAnalysedOnlyWhenNeeded(t *testing.T) {
	runs := 0
	r := scaled(func(*analysis.Unit) (int, error) {
		runs++
		return 10, nil
	})
	rows, err := r.Select(nil, 1<<0)
	require.NoError(t, err)
	assert.Equal(t, rel.IntCell(2), rows.At(1, 0))
	assert.Zero(t, runs)

	require.NoError(t, rows.Need(1<<1))
	require.NoError(t, rows.Need(rel.EveryColumn))
	assert.Equal(t, rel.IntCell(20), rows.At(1, 1))
	assert.Equal(t, 1, runs)
}

func TestALazyColumnsFailureIsTheModulesError(t *testing.T) {
	_, err := scaled(func(*analysis.Unit) (int, error) { return 0, errors.New("too deep") }).Rows(nil)
	require.ErrorContains(t, err, "too deep")
	_, err = scaled(func(*analysis.Unit) (int, error) { panic("a slip") }).Rows(nil)
	require.ErrorContains(t, err, "a slip")
}
