package requirements_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestOfTwoExtensionsTheOneThatBecameCoreIsNamed(t *testing.T) {
	for _, version := range []string{"1.3", "1.5", "1.6"} {
		_, profile := of(t, dbtest.OfModule(t, Compute("Version "+version+"; OpCapability DescriptorHeapEXT")))
		assert.Contains(t, string(profile), "VK_KHR_maintenance5", version)
		assert.NotContains(t, string(profile), "VK_KHR_extended_flags", version)
	}
}
