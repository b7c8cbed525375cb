package lint

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The part of subgroup-size that looks at ballots and at the numbers of lanes.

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
	if len(words) != wordCount || c.slicer.Matters(words[wordCount-1:]) {
		return
	}
	used := 0
	for used < wordCount-1 && c.slicer.Matters(words[used:used+1]) {
		used++
	}
	// The older extension has subgroups of at most 64.
	isWhole := used == 2 && slices.Contains(c.Capabilities, spv.CapabilitySubgroupBallotKHR)
	if used == 0 || isWhole || !c.exceeds(int64(used*wordBits)) {
		return
	}
	first := c.slicer.From(words[:1])
	isUsedAsBits := func(in *spv.Instruction) bool { return in.Opcode.Class() == spv.ClassBit && first.Has(in.Result) }
	if ballot == nil && !slices.ContainsFunc(c.code, isUsedAsBits) {
		return
	}
	f := diagnostic{
		at: c.firstNarrowing(first), subject: name,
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
			in.Opcode == spv.OpLoad && len(c.Place(spv.As[spv.InstLoad](in).Pointer).Path) > 0
		if picks && c.ValueType(in.Result).Length.V < 4 && word.Has(in.Result) {
			return in
		}
	}
	return nil
}

// laneOperand returns the operand that says which lane a subgroup operation reads, or how far away.
func laneOperand(in *spv.Instruction) spv.ID {
	switch in.Opcode {
	case spv.OpGroupNonUniformBroadcast, spv.OpGroupNonUniformShuffle:
		return reflect.Operand(in, "Invocation Id")
	case spv.OpGroupNonUniformShuffleXor:
		return reflect.Operand(in, "Mask")
	case spv.OpGroupNonUniformShuffleUp, spv.OpGroupNonUniformShuffleDown:
		return reflect.Operand(in, "Delta")
	case spv.OpGroupNonUniformBallotBitExtract, spv.OpSubgroupReadInvocationKHR:
		return reflect.Operand(in, "Index")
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
	c.report(diagnostic{
		at: in, subject: in.Opcode.String(),
		message: fmt.Sprintf("%v is undefined here in a subgroup of fewer than %d invocations", in.Opcode, size),
	})
}

// farthestLane returns the highest lane that the operand surely names for some invocation, or 0.
func (c *subgroupCheck) farthestLane(lane spv.ID, use *spv.Instruction) int64 {
	if largest := c.Largest(lane, c.BlockAt(use.Position())); largest.Known {
		return largest.V
	}
	if c.is(lane, spv.BuiltInLocalInvocationIndex) || c.is(lane, spv.BuiltInLocalInvocationId) {
		return c.entry.LocalSize[0].V - 1
	}
	def := c.Def(c.OriginAcrossCalls(lane).ID)
	if def == nil || c.BlockAt(def.Position()) == nil || c.ofSize.Has(lane) {
		return 0
	}
	other, constant := c.withConstant(def)
	_, right := reflect.BinaryOperands(def)
	switch def.Opcode {
	case spv.OpBitwiseXor, spv.OpBitwiseOr:
		if largest := c.Largest(right, c.BlockAt(def.Position())); largest.Known {
			return largest.V
		}
		return constant.V
	case spv.OpISub:
		if other == right {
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
	left, right := reflect.BinaryOperands(in)
	switch in.Opcode {
	case spv.OpIEqual, spv.OpINotEqual:
		other, constant := c.withConstant(in)
		if isUsualSize(constant.V+1) && c.is(other, spv.BuiltInSubgroupLocalInvocationId) {
			message = fmt.Sprintf("lane %d is the last only in a subgroup of %d invocations", constant.V, constant.V+1)
		}
		if isUsualSize(constant.V) && c.comesFrom(other, spv.OpGroupNonUniformBallotBitCount) {
			message = fmt.Sprintf("%d votes are all of them only in a subgroup of that size", constant.V)
		}
	case spv.OpIAdd, spv.OpBitwiseOr:
		if stride := max(c.strideOf(left, right), c.strideOf(right, left)); isUsualSize(stride) {
			message = fmt.Sprintf("SubgroupId × %d + lane numbers the invocations only if a subgroup has %[1]d", stride)
		}
	case spv.OpShiftLeftLogical, spv.OpShiftRightLogical:
		width := int64(c.ValueType(in.Result).Number.Width)
		if width > 0 && c.exceeds(width) && c.is(right, spv.BuiltInSubgroupLocalInvocationId) &&
			!c.isGuardedBy(in, c.ofLane) && !c.isChosenByLane(in) && !slices.Contains(c.Capabilities, spv.CapabilitySubgroupBallotKHR) {
			message = fmt.Sprintf("a %d-bit word is shifted by the lane, and a subgroup can have 128 invocations", width)
		}
	}
	if message != "" {
		c.report(diagnostic{at: in, subject: "lane", message: message})
	}
}

// isChosenByLane reports whether the result is one arm of an OpSelect on the lane.
func (c *subgroupCheck) isChosenByLane(in *spv.Instruction) bool {
	for user := range c.Users(in.Result) {
		if user.Opcode == spv.OpSelect && c.ofLane.Has(spv.As[spv.InstSelect](user).Condition) {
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
	product := c.Def(c.OriginAcrossCalls(base).ID)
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
