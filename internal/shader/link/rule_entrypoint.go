package link

import (
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// EntryPoint is the rule about stages that their modules do not have.
const EntryPoint = "entry-point"

var entryPointRule = &Rule{
	Rule: finding.Rule{
		Name:     EntryPoint,
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary:  "A stage names an entry point that its module does not have for that stage",
		Help:     "Give the stage the name that `spvdb show` lists, or compile the module with the name that is asked for.",
	},
	check: checkEntryPoints,
}

func checkEntryPoints(c *checker) {
	const listed = 5
	for _, s := range c.ownStages() {
		if s.Shader == nil || s.Shader.Found || s.Bit.kind() == "" {
			continue
		}
		offered := "none"
		if len(s.Shader.offered) > 0 {
			offered = render.Few(s.Shader.offered, listed)
		}
		c.fault(s, "VUID-VkPipelineShaderStageCreateInfo-pName-00707", s.Entry,
			"%v asks for the entry point %q, and the module has %s", s, s.Entry, offered)
	}
}
