package lint

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var subgroupSize = &Rule{
	Rule: finding.Rule{
		Name:     "subgroup-size",
		Family:   finding.LintRules,
		Severity: finding.Warning,
		Summary:  "Code that works only for some sizes of subgroup.",
		Help: "A subgroup has from 1 to 128 invocations, and nothing says which local indexes share one. The rule finds " +
			"a ballot of which only the first words are used; a shuffle, broadcast or cluster that needs 16 lanes or more; " +
			"a local index divided by 32 or 64 in place of the subgroup's id or lane; a test for lane 31 or 63; " +
			"and an array with a slot for each subgroup or lane that fits only some sizes.\n\n" +
			"It gives warnings, because a pipeline can require a size, which the module does not show. " +
			"It stays quiet in an entry point that compares `gl_SubgroupSize` with a constant.",
	},
	Example: Example{
		Stage: "comp",
		Bad: `#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint alive; float age[]; };
void main() {
    uvec4 votes = subgroupBallot(age[gl_GlobalInvocationID.x] < 1.0);
    if (subgroupElect()) atomicAdd(alive, bitCount(votes.x));
}
`,
		Good: `#version 450
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { uint alive; float age[]; };
void main() {
    uvec4 votes = subgroupBallot(age[gl_GlobalInvocationID.x] < 1.0);
    if (subgroupElect()) atomicAdd(alive, subgroupBallotBitCount(votes));
}
`,
	},
	check: func(p *pass) error {
		if !slices.ContainsFunc(p.Capabilities, enablesSubgroups) {
			return nil
		}
		for _, e := range p.EntryPoints {
			if err := p.checkSubgroupSize(e); err != nil {
				return err
			}
		}
		return nil
	},
}

func enablesSubgroups(c spv.Capability) bool {
	return c == spv.CapabilitySubgroupBallotKHR || slices.Contains(reflect.Implied([]spv.Capability{c}), spv.CapabilityGroupNonUniform)
}

const (
	largestSubgroup = 128
	// commonSubgroup is the least size in wide use. Code that needs no more is let pass.
	commonSubgroup = 8
	useTheBuiltIns = "use gl_SubgroupSize, gl_SubgroupID and gl_SubgroupInvocationID, or require the size in the pipeline"
)

// subgroupCheck looks at one entry point.
type subgroupCheck struct {
	*flow.Graph
	pass      *pass
	entry     *reflect.EntryPoint
	slicer    *flow.Slicer
	code      []*spv.Instruction
	workgroup maybe.Int // its invocations
	ofLane    flow.Derived
	ofSize    flow.Derived
	slotsRead map[*flow.Variable]bool // the arrays whose reads have been looked at
}

func (p *pass) checkSubgroupSize(e *reflect.EntryPoint) error {
	if _, fixed := e.Mode(spv.ExecutionModeSubgroupSize); fixed {
		return nil
	}
	g, err := p.analyses.Dependence()
	if err != nil {
		return err
	}
	c := &subgroupCheck{Graph: g, pass: p, entry: e, slicer: g.Slicer(e), code: slices.Collect(liveCode(g.CallTree(e)))}
	if slices.ContainsFunc(c.code, c.testsSize) {
		return nil
	}
	if !e.LocalSizeIsDefault {
		c.workgroup = maybe.Mul(e.LocalSize[0], maybe.Mul(e.LocalSize[1], e.LocalSize[2]))
	}
	c.ofLane = c.slicer.From(g.BuiltIns(spv.BuiltInSubgroupLocalInvocationId))
	c.ofSize = c.slicer.From(g.BuiltIns(spv.BuiltInSubgroupSize, spv.BuiltInNumSubgroups))
	c.slotsRead = map[*flow.Variable]bool{}
	c.checkMasks()
	for _, in := range c.code {
		c.checkLaneOperand(in)
		c.checkLaneArithmetic(in)
		c.checkSlots(in)
	}
	c.checkIndexSplits()
	return c.slicer.Err
}

func (c *subgroupCheck) report(f diagnostic) {
	f.entry = c.entry
	if f.advice == "" {
		f.advice = useTheBuiltIns
	}
	c.pass.report(f)
}

// withConstant returns the operands of a binary instruction of which one is a constant.
func (c *subgroupCheck) withConstant(in *spv.Instruction) (other spv.ID, constant maybe.Int) {
	left, right := reflect.BinaryOperands(in)
	if n := c.Integer(right); n.Known {
		return left, n
	}
	return right, c.Integer(left)
}

func (c *subgroupCheck) is(id spv.ID, builtIn spv.BuiltIn) bool {
	return c.BuiltInOf(id) == maybe.Of(builtIn)
}

func (c *subgroupCheck) comesFrom(id spv.ID, op spv.Opcode) bool {
	def := c.Def(c.OriginAcrossCalls(id).ID)
	return def != nil && def.Opcode == op
}

// testsSize reports whether the instruction shows that the code minds the size.
func (c *subgroupCheck) testsSize(in *spv.Instruction) bool {
	if in.Opcode == spv.OpSwitch {
		return c.is(reflect.Operand(in, "Selector"), spv.BuiltInSubgroupSize)
	}
	if in.Opcode.Class() != spv.ClassRelationalAndLogical {
		return false
	}
	other, constant := c.withConstant(in)
	return constant.V > 1 && c.is(other, spv.BuiltInSubgroupSize)
}

// isGuardedBy reports whether the instruction runs only on some condition that is derived so.
func (c *subgroupCheck) isGuardedBy(in *spv.Instruction, derived flow.Derived) bool {
	return slices.ContainsFunc(c.Guards(c.BlockAt(in.Position())), func(g flow.Guard) bool { return derived.Has(g.Condition) })
}

// exceeds reports whether a subgroup of this entry point can have more than n invocations.
func (c *subgroupCheck) exceeds(n int64) bool {
	return n < largestSubgroup && (!c.workgroup.Known || c.workgroup.V > n)
}
