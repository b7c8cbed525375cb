package link

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// StageFlags is a VkPipelineShaderStageCreateFlags.
type StageFlags uint32

// The flags of a stage.
const (
	VaryingSubgroups StageFlags = 1 << iota
	FullSubgroups
)

const (
	withWorkgroup = ComputeStage | Task | Mesh
	// largestSubgroup is the most that Vulkan allows.
	largestSubgroup = 128
)

var (
	fullWidth        = widthLimit("subgroupSize", "flags-02759", "full subgroups")
	fullVaryingWidth = widthLimit("maxSubgroupSize", "flags-02758", "full subgroups of varying size")

	// Limits adds to [vulkan.PipelineLimits] the further rules about limits that are first defined elsewhere.
	Limits = []*vulkan.Limit{fullWidth, fullVaryingWidth}
)

func widthLimit(key vulkan.Key, rule, with string) *vulkan.Limit {
	l := vulkan.NewLimit(key, vulkan.StageVUID+rule, "workgroup size in x, with "+with, largestSubgroup)
	return l.As(vulkan.MultipleOf).Unpromised().Under(vulkan.FullSubgroups.Key)
}

// checkSubgroupFlags reports what no device allows.
func (c *checker) checkSubgroupFlags(s *Stage) {
	const subject = "subgroup size"
	size := s.SubgroupSize.V
	if size != 0 && bits.OnesCount64(uint64(size)) != 1 {
		c.fault(s, "VUID-VkPipelineShaderStageRequiredSubgroupSizeCreateInfo-requiredSubgroupSize-02760", subject,
			"%v requires %d, which is not a power of two", s, size)
	}
	if size != 0 && s.Flags&VaryingSubgroups != 0 {
		c.fault(s, vulkan.StageVUID+"pNext-02754", subject, "%v requires %d, and allows it to vary", s, size)
	}
	isRagged := size != 0 && s.runs() && !slices.Contains(c.unsettled, s) && s.Shader.width%size != 0
	if isRagged && s.Shader.hasMatrices {
		c.fault(s, vulkan.StageVUID+"module-08987", "cooperative matrix",
			"%v has one, and its workgroup size in x of %d is not a multiple of the required %d", s, s.Shader.width, size)
	}
	switch {
	case s.Flags&FullSubgroups == 0:
	case s.Bit&withWorkgroup == 0:
		c.fault(s, vulkan.StageVUID+"flags-08988", "full subgroups", "%v requires them, and has no workgroup", s)
	case isRagged:
		c.fault(s, vulkan.StageVUID+"pNext-02757", "full subgroups",
			"%v requires them, and its workgroup size in x of %d is not a multiple of the required %d", s, s.Shader.width, size)
	}
}

func (c *checker) askForSubgroups(s *Stage) {
	if s.Flags&VaryingSubgroups != 0 {
		c.ask(s, vulkan.VaryingSubgroupSize, fmt.Sprintf("%v allows a varying subgroup size", s))
	}
	if s.Flags&FullSubgroups != 0 {
		c.ask(s, vulkan.FullSubgroups, fmt.Sprintf("%v requires full subgroups", s))
	}
	if s.SubgroupSize.V == 0 {
		return
	}
	reason := fmt.Sprintf("%v requires a subgroup size of %d", s, s.SubgroupSize.V)
	c.ask(s, vulkan.RequiredSubgroupSize, reason)
	for spec := range s.Bit.specs() {
		c.ask(s, needs.SizedStages.Of(spec.models[0]), reason)
	}
}

func (c *checker) measureSubgroups(s *Stage) {
	if size := s.SubgroupSize.V; size != 0 {
		c.limit(s, vulkan.LeastSubgroupSize.Key, size, "")
		c.limit(s, vulkan.GreatestSubgroupSize.Key, size, "")
		c.limit(s, vulkan.WorkgroupSubgroups.Key, (s.Shader.invocations+size-1)/size, fmt.Sprintf("of %d invocations each", size))
		return
	}
	if s.Flags&FullSubgroups == 0 || s.Shader.width == 0 {
		return
	}
	limit := fullWidth
	if s.Flags&VaryingSubgroups != 0 {
		limit = fullVaryingWidth
	}
	c.Needs = append(c.Needs, StageNeed{s, needs.Need{Demand: needs.ForLimit(limit, s.Shader.width), Cause: "full subgroups"}})
}
