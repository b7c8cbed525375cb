package show_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/show"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestNeedsOfTheCodeAreShown(t *testing.T) {
	unit, err := analysis.Open(Compute("OpExecutionMode %main LocalSize 1 1 65; %_ = OpBitCount %u32 %u64(1)"))
	require.NoError(t, err)
	var text, data bytes.Buffer
	require.NoError(t, show.Text(&text, "a.spv", unit, nil))
	assert.Regexp(t, `Needed by the code\n +maxComputeWorkGroupSize\[2\] +workgroup size in z: 65\n +maintenance9 .*OpBitCount`, text.String())

	type need struct {
		Kind, Name string
		Value      int
	}
	var document struct {
		Needs []need `json:"device_needs"`
	}
	require.NoError(t, show.JSON(&data, "a.spv", unit, nil))
	require.NoError(t, json.Unmarshal(data.Bytes(), &document))
	assert.Equal(t, []need{{"limit", "maxComputeWorkGroupSize[2]", 65}, {"feature", "maintenance9", 0}}, document.Needs)
}
