package history

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/base/maybe"
)

func TestASparklineHasGapsAndKeepsItsPeaks(t *testing.T) {
	n := maybe.Number[int]
	series := []maybe.Int{{}, {}, n(10), n(80), n(10), n(40), n(10)}
	assert.Equal(t, "  ▁█▁▄▁", sparkline(series, 10, 80, 7))
	assert.Equal(t, " █▄▁", sparkline(series, 10, 80, 4))
}
