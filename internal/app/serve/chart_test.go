package serve

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/base/maybe"
)

func TestAChartHasAGapWhereAFigureIsUnknown(t *testing.T) {
	points := []point{{Value: maybe.Number(10)}, {Value: maybe.Number(0)}, {}, {Value: maybe.Number(20)}, {Value: maybe.Number(15)}}
	c := newChart("", "", points)
	assert.Equal(t, "M10.0 56.0L95.0 96.0M265.0 16.0L350.0 36.0", c.Line)
	assert.Equal(t, difference{"+50.00%", "error"}, c.Change())

	points[4].Caveat = "on another GPU"
	assert.Zero(t, newChart("", "", points).Change())
}
