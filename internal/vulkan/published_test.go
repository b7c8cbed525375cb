package vulkan_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/vulkan"
)

func TestEveryPublishedFileLoadsAndEqualsItsBuiltInTwin(t *testing.T) {
	devices, err := vulkan.Load(spvtest.Shared(t, "khronos/devices"), "", needs.Facts())
	require.NoError(t, err)
	assert.Len(t, devices, 6)
	for _, d := range devices {
		assert.True(t, d.IsReport, d.Name)
	}
	published, err := vulkan.Load(filepath.Clean(spvtest.Shared(t, "khronos/profiles")), "", needs.Facts())
	require.NoError(t, err)
	for _, p := range published {
		if twin := vulkan.FindBuiltIn(p.Name); assert.NotNil(t, twin, p.Name) && !strings.HasPrefix(twin.Name, "vulkan-") {
			assert.Equal(t, p.Choices, twin.Choices, p.Name)
		}
	}
}
