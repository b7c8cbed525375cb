package needs

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var fragmentTopic = Topic{
	Name:     "Fragment shaders",
	Features: append([]*vulkan.Feature{interpolationFunctions}, earlyAndLateTests...),
	Doc:      "Only a device with `VK_KHR_portability_subset` can lack the interpolation functions.",
	onModule: checkInterpolation,
	onEntry:  checkFragmentModes,
}

var interpolationFunctions = feature(vulkan.Portability+"shaderSampleRateInterpolationFunctions",
	runtime+"shaderSampleRateInterpolationFunctions-06325", "the InterpolationFunction capability is declared")

// earlyAndLateModes is in the order of their VUIDs.
var earlyAndLateModes = []spv.ExecutionMode{
	spv.ExecutionModeEarlyAndLateFragmentTestsAMD,
	spv.ExecutionModeStencilRefUnchangedFrontAMD, spv.ExecutionModeStencilRefUnchangedBackAMD,
	spv.ExecutionModeStencilRefGreaterFrontAMD, spv.ExecutionModeStencilRefGreaterBackAMD,
	spv.ExecutionModeStencilRefLessFrontAMD, spv.ExecutionModeStencilRefLessBackAMD,
}

var earlyAndLateTests = func() (list []*vulkan.Feature) {
	const name, firstVUID = "shaderEarlyAndLateFragmentTests", 6767
	for i := range earlyAndLateModes {
		vuid := fmt.Sprintf("%s%s-%05d", runtime, name, firstVUID+i)
		list = append(list, member(name, vuid, "an execution mode is one of the early and late fragment tests", ""))
	}
	return list
}()

func checkInterpolation(c *collector) {
	if c.declares(spv.CapabilityInterpolationFunction) {
		at := c.header.capabilities[spv.CapabilityInterpolationFunction]
		c.feature(interpolationFunctions, evidence{at: at, cause: spv.CapabilityInterpolationFunction.String()})
	}
}

func checkFragmentModes(c *collector) {
	for _, m := range c.entry.Modes {
		if i := slices.Index(earlyAndLateModes, m.Mode); i >= 0 {
			c.feature(earlyAndLateTests[i], c.byMode(m.Mode).because(m.Mode.String()))
		}
	}
}
