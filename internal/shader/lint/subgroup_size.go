package lint

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var subgroupSize = &Rule{
	Name:     "subgroup-size",
	Severity: Warning,
	Summary:  "Code that works only for some sizes of subgroup.",
	Help: "A subgroup has from 1 to 128 invocations, and nothing says which local indexes share one. The rule finds " +
		"a ballot of which only the first words are used; a shuffle, broadcast or cluster that needs 16 lanes or more; " +
		"a local index divided by 32 or 64 in place of the subgroup's id or lane; a test for lane 31 or 63; " +
		"and an array with a slot for each subgroup or lane that fits only some sizes.\n\n" +
		"It gives warnings, because a pipeline can require a size, which the module does not show. " +
		"It stays quiet in an entry point that compares `gl_SubgroupSize` with a constant.",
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
	follow    *flow.Follower
	code      []*spv.Instruction
	workgroup maybe.Int // its invocations
	ofLane    flow.Derived
	ofSize    flow.Derived
}

func (p *pass) checkSubgroupSize(e *reflect.EntryPoint) error {
	if _, fixed := e.Mode(spv.ExecutionModeSubgroupSize); fixed {
		return nil
	}
	g, err := p.analyses.Dependence()
	if err != nil {
		return err
	}
	c := &subgroupCheck{Graph: g, pass: p, entry: e, follow: g.Follow(e), code: slices.Collect(liveCode(g.CallTree(e)))}
	if slices.ContainsFunc(c.code, c.testsSize) {
		return nil
	}
	if !e.LocalSizeIsDefault {
		c.workgroup = maybe.Mul(e.LocalSize[0], maybe.Mul(e.LocalSize[1], e.LocalSize[2]))
	}
	c.ofLane = c.follow.From(g.BuiltIns(spv.BuiltInSubgroupLocalInvocationId))
	c.ofSize = c.follow.From(g.BuiltIns(spv.BuiltInSubgroupSize, spv.BuiltInNumSubgroups))
	c.checkMasks()
	for _, in := range c.code {
		c.checkLaneOperand(in)
		c.checkLaneArithmetic(in)
		c.checkSlots(in)
	}
	c.checkIndexSplits()
	return c.follow.Err
}

func (c *subgroupCheck) report(f finding) {
	f.entry = c.entry
	if f.advice == "" {
		f.advice = useTheBuiltIns
	}
	c.pass.report(f)
}

// withConstant returns the operands of a binary instruction of which one is a constant.
func (c *subgroupCheck) withConstant(in *spv.Instruction) (other spv.ID, constant maybe.Int) {
	left, right := flow.Argument(in, 0), flow.Argument(in, 1)
	if n := c.Integer(right); n.Known {
		return left, n
	}
	return right, c.Integer(left)
}

func (c *subgroupCheck) is(id spv.ID, builtIn spv.BuiltIn) bool {
	return c.BuiltInOf(id) == maybe.Of(builtIn)
}

// testsSize reports whether the instruction shows that the code minds the size.
func (c *subgroupCheck) testsSize(in *spv.Instruction) bool {
	if in.Opcode == spv.OpSwitch {
		return c.is(flow.Argument(in, 0), spv.BuiltInSubgroupSize)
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

// checkMasks finds ballots and lane masks whose first word is used and whose last is not.
func (c *subgroupCheck) checkMasks() {
	for _, in := range c.code {
		if flow.IsBallot(in) {
			c.checkMask(in, "ballot", c.Results(in.Result))
		}
	}
	for _, mask := range []spv.BuiltIn{
		spv.BuiltInSubgroupEqMask, spv.BuiltInSubgroupGeMask, spv.BuiltInSubgroupGtMask,
		spv.BuiltInSubgroupLeMask, spv.BuiltInSubgroupLtMask,
	} {
		c.checkMask(nil, mask.String(), c.BuiltIns(mask))
	}
}

func (c *subgroupCheck) checkMask(ballot *spv.Instruction, name string, words flow.Seeds) {
	const wordBits, wordCount = 32, 4
	if len(words) != wordCount || c.follow.Matters(words[wordCount-1:]) {
		return
	}
	used := 0
	for used < wordCount-1 && c.follow.Matters(words[used:used+1]) {
		used++
	}
	// The older extension has subgroups of at most 64.
	isWhole := used == 2 && slices.Contains(c.Capabilities, spv.CapabilitySubgroupBallotKHR)
	if used == 0 || isWhole || !c.exceeds(int64(used*wordBits)) {
		return
	}
	f := finding{
		at: c.firstNarrowing(c.follow.From(words[:1])), subject: name,
		message: fmt.Sprintf("only the first %d bits of the %s are used, and a subgroup can have 128 invocations", used*wordBits, name),
		advice:  "use all four words, or subgroupBallotBitCount and its relatives",
	}
	if f.at == nil {
		f.at = ballot
	} else if ballot != nil {
		f.cause, f.because = ballot, "the ballot is taken here"
	}
	if f.at != nil {
		c.report(f)
	}
}

// firstNarrowing returns the first instruction that takes the word out of its vector.
func (c *subgroupCheck) firstNarrowing(word flow.Derived) *spv.Instruction {
	for _, in := range c.code {
		picks := in.Opcode == spv.OpCompositeExtract || in.Opcode == spv.OpVectorShuffle ||
			in.Opcode == spv.OpLoad && len(c.Place(flow.Argument(in, 0)).Path) > 0
		if picks && c.ValueType(in.Result).Length.V < 4 && word.Has(in.Result) {
			return in
		}
	}
	return nil
}

// laneOperand returns the operand that says which lane a subgroup operation reads, or how far away.
func laneOperand(in *spv.Instruction) spv.ID {
	switch in.Opcode {
	case spv.OpGroupNonUniformBroadcast, spv.OpGroupNonUniformShuffle, spv.OpGroupNonUniformShuffleXor,
		spv.OpGroupNonUniformShuffleUp, spv.OpGroupNonUniformShuffleDown, spv.OpGroupNonUniformBallotBitExtract:
		return flow.Argument(in, 2)
	case spv.OpSubgroupReadInvocationKHR:
		return flow.Argument(in, 1)
	}
	return 0
}

// checkLaneOperand finds operations that name a lane which a small subgroup does not have.
func (c *subgroupCheck) checkLaneOperand(in *spv.Instruction) {
	if class := in.Opcode.Class(); class != spv.ClassNonUniform && class != spv.ClassGroup {
		return
	}
	lanes := int64(0)
	if cluster, ok := in.Arguments().Named("ClusterSize"); ok {
		lanes = c.Integer(cluster.ID()).V
	} else if lane := laneOperand(in); lane != 0 {
		lanes = c.farthestLane(lane, in) + 1
	}
	if lanes <= commonSubgroup || lanes > largestSubgroup || c.isGuardedBy(in, c.ofSize) {
		return
	}
	size := int64(commonSubgroup)
	for size < lanes {
		size *= 2
	}
	c.report(finding{
		at: in, subject: in.Opcode.String(),
		message: fmt.Sprintf("%v is undefined here in a subgroup of fewer than %d invocations", in.Opcode, size),
	})
}

// farthestLane returns the highest lane that the operand surely names for some invocation, or 0.
func (c *subgroupCheck) farthestLane(lane spv.ID, use *spv.Instruction) int64 {
	if largest := c.Largest(lane, c.BlockAt(use.Position())); largest.Known {
		return largest.V
	}
	def := c.Def(c.Behind(lane).ID)
	if def == nil || c.BlockAt(def.Position()) == nil || c.ofSize.Has(lane) {
		return 0
	}
	other, constant := c.withConstant(def)
	switch def.Opcode {
	case spv.OpBitwiseXor, spv.OpBitwiseOr:
		if largest := c.Largest(flow.Argument(def, 1), c.BlockAt(def.Position())); largest.Known {
			return largest.V
		}
		return constant.V
	case spv.OpISub:
		if other == flow.Argument(def, 1) {
			return constant.V
		}
	case spv.OpUMod, spv.OpSMod, spv.OpSRem, spv.OpBitwiseAnd:
		// The lane's own number stays a lane of the subgroup, whatever is cut from it.
		if width, isRemainder := c.splitOf(def); isRemainder && !c.is(other, spv.BuiltInSubgroupLocalInvocationId) {
			return width - 1
		}
	}
	return 0
}

func isUsualSize(n int64) bool { return n == 16 || n == 32 || n == 64 }

// checkLaneArithmetic finds a constant that stands for the size beside a lane's or a subgroup's number.
func (c *subgroupCheck) checkLaneArithmetic(in *spv.Instruction) {
	message := ""
	switch in.Opcode {
	case spv.OpIEqual, spv.OpINotEqual:
		other, constant := c.withConstant(in)
		if isUsualSize(constant.V+1) && c.is(other, spv.BuiltInSubgroupLocalInvocationId) {
			message = fmt.Sprintf("lane %d is the last only in a subgroup of %d invocations", constant.V, constant.V+1)
		}
	case spv.OpIAdd, spv.OpBitwiseOr:
		left, right := flow.Argument(in, 0), flow.Argument(in, 1)
		if stride := max(c.strideOf(left, right), c.strideOf(right, left)); isUsualSize(stride) {
			message = fmt.Sprintf("SubgroupId × %d + lane numbers the invocations only if a subgroup has %[1]d", stride)
		}
	case spv.OpShiftLeftLogical, spv.OpShiftRightLogical:
		width := int64(c.ValueType(in.Result).Number.Width)
		if width > 0 && c.exceeds(width) && c.is(flow.Argument(in, 1), spv.BuiltInSubgroupLocalInvocationId) &&
			!c.isGuardedBy(in, c.ofLane) && !c.isChosenByLane(in) && !slices.Contains(c.Capabilities, spv.CapabilitySubgroupBallotKHR) {
			message = fmt.Sprintf("a %d-bit word is shifted by the lane, and a subgroup can have 128 invocations", width)
		}
	}
	if message != "" {
		c.report(finding{at: in, subject: "lane", message: message})
	}
}

// isChosenByLane reports whether the result is one arm of an OpSelect on the lane.
func (c *subgroupCheck) isChosenByLane(in *spv.Instruction) bool {
	for user := range c.Users(in.Result) {
		if user.Opcode == spv.OpSelect && c.ofLane.Has(flow.Argument(user, 0)) {
			return true
		}
	}
	return false
}

// strideOf returns the constant that base multiplies SubgroupId by, if offset is the lane; else 0.
func (c *subgroupCheck) strideOf(base, offset spv.ID) int64 {
	if !c.ofLane.Has(offset) || !c.is(offset, spv.BuiltInSubgroupLocalInvocationId) {
		return 0
	}
	product := c.Def(c.Behind(base).ID)
	if product == nil || product.Opcode != spv.OpIMul && product.Opcode != spv.OpShiftLeftLogical {
		return 0
	}
	other, constant := c.withConstant(product)
	switch {
	case !c.is(other, spv.BuiltInSubgroupId):
		return 0
	case product.Opcode == spv.OpShiftLeftLogical:
		return 1 << (constant.V & 31)
	}
	return constant.V
}

// checkSlots finds a shared array with a slot for each subgroup or lane that fits only some sizes.
func (c *subgroupCheck) checkSlots(in *spv.Instruction) {
	if in.Opcode != spv.OpStore || !c.workgroup.Known {
		return
	}
	place := c.Place(flow.Argument(in, 0))
	if place.Variable == nil || place.Variable.Global == nil || place.Variable.Class != spv.StorageClassWorkgroup {
		return
	}
	array := place.Variable.Global
	slots := array.Type.Length.V
	if len(place.Path) == 0 || !array.Type.IsArray() || array.Type.SpecDependent || slots <= 0 {
		return
	}
	f := finding{at: in, subject: array.Label(), advice: "give it a slot for each invocation, or require the size in the pipeline"}
	switch index := place.Path[0]; {
	case c.workgroup.V/slots > commonSubgroup && c.is(index, spv.BuiltInSubgroupId):
		f.message = fmt.Sprintf("%s has a slot for each subgroup only if they have %d invocations or more", f.subject, c.workgroup.V/slots)
	case c.exceeds(slots) && c.is(index, spv.BuiltInSubgroupLocalInvocationId) && !c.isGuardedBy(in, c.ofLane):
		f.message = fmt.Sprintf("%s has a slot for each lane only in a subgroup of at most %d invocations", f.subject, slots)
	default:
		return
	}
	c.report(f)
}

// splitOf returns the usual size of a subgroup that the instruction divides by, or 0, and whether
// it takes the remainder.
func (c *subgroupCheck) splitOf(in *spv.Instruction) (width int64, isRemainder bool) {
	switch in.Opcode {
	case spv.OpUDiv, spv.OpSDiv:
		width = c.Integer(flow.Argument(in, 1)).V
	case spv.OpShiftRightLogical, spv.OpShiftRightArithmetic:
		width = 1 << (c.Integer(flow.Argument(in, 1)).V & 31)
	case spv.OpUMod, spv.OpSMod, spv.OpSRem:
		width, isRemainder = c.Integer(flow.Argument(in, 1)).V, true
	case spv.OpBitwiseAnd:
		_, mask := c.withConstant(in)
		width, isRemainder = mask.V+1, true
	}
	if !isUsualSize(width) {
		return 0, false
	}
	return width, isRemainder
}

// checkIndexSplits finds a local index that is divided by a constant to number subgroups or lanes.
// That is its purpose if it says where, or by whom, the result of a subgroup operation is stored.
func (c *subgroupCheck) checkIndexSplits() {
	ofIndex := c.follow.From(c.BuiltIns(spv.BuiltInLocalInvocationIndex, spv.BuiltInLocalInvocationId, spv.BuiltInGlobalInvocationId))
	var quotients, remainders []*spv.Instruction
	var shared, elected []spv.ID
	for _, in := range c.code {
		width, isRemainder := c.splitOf(in)
		switch {
		case in.Opcode == spv.OpGroupNonUniformElect:
			elected = append(elected, in.Result)
		case in.Opcode.Class() == spv.ClassNonUniform || flow.IsBallot(in):
			shared = append(shared, in.Result)
		case width == 0 || !ofIndex.Has(in.Result) || c.ofSize.Has(in.Result) || c.ofLane.Has(in.Result):
		case isRemainder:
			remainders = append(remainders, in)
		default:
			quotients = append(quotients, in)
		}
	}
	if len(quotients)+len(remainders) == 0 {
		return
	}
	ofShared, ofElect := c.follow.From(c.Results(shared...)), c.follow.From(c.Results(elected...))
	ofRemainder := c.follow.From(c.resultsOf(remainders))
	var stores []*spv.Instruction // by one invocation, of what a subgroup worked out
	for _, in := range c.code {
		if c.writes(in, ofShared) && (c.isGuardedBy(in, ofElect) || c.isForOne(in, c.ofLane) || c.isForOne(in, ofRemainder)) {
			stores = append(stores, in)
		}
	}
	for _, split := range slices.Concat(quotients, remainders) {
		c.checkIndexSplit(split, stores, ofRemainder)
	}
}

func (c *subgroupCheck) checkIndexSplit(split *spv.Instruction, stores []*spv.Instruction, ofRemainder flow.Derived) {
	width, isRemainder := c.splitOf(split)
	derived := c.follow.From(c.Results(split.Result))
	for _, store := range stores {
		pointer := flow.Argument(store, 0)
		f := finding{at: split, cause: store}
		switch {
		case isRemainder && c.isForOne(store, derived):
			f.subject, f.because = "lane", "it picks the invocation that stores the subgroup's result here"
			f.message = fmt.Sprintf("an invocation's index modulo %d is taken for its lane", width)
		case !isRemainder && derived.Has(pointer) && !ofRemainder.Has(pointer):
			f.subject, f.because = "subgroup", "it says where the subgroup's result is stored here"
			f.message = fmt.Sprintf("an invocation's index divided by %d is taken for the number of its subgroup", width)
		default:
			continue
		}
		c.report(f)
		return
	}
}

func (c *subgroupCheck) resultsOf(code []*spv.Instruction) (seeds flow.Seeds) {
	for _, in := range code {
		seeds = append(seeds, c.Results(in.Result)...)
	}
	return seeds
}

// writes reports whether the instruction puts such a value where other invocations can see it.
func (c *subgroupCheck) writes(in *spv.Instruction, derived flow.Derived) bool {
	if in.Opcode != spv.OpStore && in.Opcode != spv.OpImageWrite && in.Opcode.Class() != spv.ClassAtomic {
		return false
	}
	operands := slices.Collect(flow.IDs(in))
	return len(operands) > 1 && !c.Place(operands[0]).Followed() && slices.ContainsFunc(operands[1:], derived.Has)
}

// isForOne reports whether the instruction runs only where such a value equals another.
func (c *subgroupCheck) isForOne(in *spv.Instruction, derived flow.Derived) bool {
	return slices.ContainsFunc(c.Guards(c.BlockAt(in.Position())), func(guard flow.Guard) bool {
		test := c.Def(c.Behind(guard.Condition).ID)
		if test == nil || !derived.Has(test.Result) {
			return false
		}
		return test.Opcode == spv.OpIEqual && guard.Holds || test.Opcode == spv.OpINotEqual && !guard.Holds
	})
}
