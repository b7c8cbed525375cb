package lint

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The part of subgroup-size that looks at how subgroups are numbered.

// checkSlots finds a shared array with a slot for each subgroup or lane that fits only some sizes.
func (c *subgroupCheck) checkSlots(in *spv.Instruction) {
	if in.Opcode != spv.OpStore || !c.workgroup.Known {
		return
	}
	place := c.Place(spv.As[spv.InstStore](in).Pointer)
	if place.Variable == nil || place.Variable.Global == nil || place.Variable.Class != spv.StorageClassWorkgroup {
		return
	}
	array := place.Variable.Global
	slots := array.Type.Length.V
	if len(place.Path) == 0 || !array.Type.IsArray() || array.Type.SpecDependent || slots <= 0 {
		return
	}
	f := diagnostic{at: in, subject: array.Label(), advice: "give it a slot for each invocation, or require the size in the pipeline"}
	switch index := place.Path[0]; {
	case c.is(index, spv.BuiltInSubgroupId) && c.checkSlotReads(in, place.Variable):
		return
	case c.workgroup.V/slots > commonSubgroup && c.is(index, spv.BuiltInSubgroupId):
		f.message = fmt.Sprintf("%s has a slot for each subgroup only if they have %d invocations or more", f.subject, c.workgroup.V/slots)
	case c.exceeds(slots) && c.is(index, spv.BuiltInSubgroupLocalInvocationId) && !c.isGuardedBy(in, c.ofLane):
		f.message = fmt.Sprintf("%s has a slot for each lane only in a subgroup of at most %d invocations", f.subject, slots)
	default:
		return
	}
	c.report(f)
}

// checkSlotReads finds a loop that reads a fixed number of the slots that store fills for each
// subgroup, unless that is all of them. It reports whether there is one.
func (c *subgroupCheck) checkSlotReads(store *spv.Instruction, array *flow.Variable) bool {
	if c.slotsRead[array] {
		return false
	}
	c.slotsRead[array] = true
	for _, in := range c.code {
		if in.Opcode != spv.OpLoad {
			continue
		}
		place, block := c.Place(spv.As[spv.InstLoad](in).Pointer), c.BlockAt(in.Position())
		if place.Variable != array || len(place.Path) == 0 || c.Integer(place.Path[0]).Known {
			continue
		}
		count := c.Largest(place.Path[0], block).V + 1
		if count < 2 || count >= array.Type.Length.V || !isUsualSize(c.workgroup.V/count) || c.isGuardedBy(in, c.ofSize) {
			continue
		}
		c.report(diagnostic{
			at: in, subject: array.Global.Label(), cause: store, because: "each subgroup fills its slot here",
			message: fmt.Sprintf("the results of %d subgroups are read, which is all only if each has %d invocations",
				count, c.workgroup.V/count),
			advice: "loop to gl_NumSubgroups",
		})
		return true
	}
	return false
}

// splitOf returns the usual size of a subgroup that the instruction divides by, or 0, and whether
// it takes the remainder.
func (c *subgroupCheck) splitOf(in *spv.Instruction) (width int64, isRemainder bool) {
	_, right := reflect.BinaryOperands(in)
	switch in.Opcode {
	case spv.OpUDiv, spv.OpSDiv:
		width = c.Integer(right).V
	case spv.OpShiftRightLogical, spv.OpShiftRightArithmetic:
		width = 1 << (c.Integer(right).V & 31)
	case spv.OpUMod, spv.OpSMod, spv.OpSRem:
		width, isRemainder = c.Integer(right).V, true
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
	ofIndex := c.slicer.From(c.BuiltIns(spv.BuiltInLocalInvocationIndex, spv.BuiltInLocalInvocationId, spv.BuiltInGlobalInvocationId))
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
	ofShared, ofElect := c.slicer.From(c.Results(shared...)), c.slicer.From(c.Results(elected...))
	ofRemainder := c.slicer.From(c.resultsOf(remainders))
	var stores []*spv.Instruction // of what a subgroup worked out, once for it
	for _, in := range c.code {
		if !c.writes(in, ofShared) {
			continue
		}
		if c.isGuardedBy(in, ofElect) || c.isForOne(in, c.ofLane) || c.isForOne(in, ofRemainder) || c.storesReduction(in) {
			stores = append(stores, in)
		}
	}
	for _, split := range slices.Concat(quotients, remainders) {
		c.checkIndexSplit(split, stores, ofRemainder)
	}
}

func (c *subgroupCheck) checkIndexSplit(split *spv.Instruction, stores []*spv.Instruction, ofRemainder flow.Derived) {
	width, isRemainder := c.splitOf(split)
	derived := c.slicer.From(c.Results(split.Result))
	for _, store := range stores {
		pointer := reflect.FirstOperand(store)
		f := diagnostic{at: split, cause: store}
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
	operands := slices.Collect(reflect.IDs(in))
	return len(operands) > 1 && !c.Place(operands[0]).Followed() && slices.ContainsFunc(operands[1:], derived.Has)
}

// storesReduction reports whether the instruction stores a value just as the whole subgroup got it.
func (c *subgroupCheck) storesReduction(in *spv.Instruction) bool {
	if in.Opcode != spv.OpStore {
		return false
	}
	def := c.Def(c.OriginAcrossCalls(spv.As[spv.InstStore](in).Object).ID)
	if def == nil {
		return false
	}
	operation, ok := def.Arguments().Named("Operation")
	return ok && spv.GroupOperation(operation.Word()) == spv.GroupOperationReduce
}

// isForOne reports whether the instruction runs only where such a value equals another.
func (c *subgroupCheck) isForOne(in *spv.Instruction, derived flow.Derived) bool {
	return slices.ContainsFunc(c.Guards(c.BlockAt(in.Position())), func(guard flow.Guard) bool {
		test := c.Def(c.OriginAcrossCalls(guard.Condition).ID)
		if test == nil || !derived.Has(test.Result) {
			return false
		}
		return test.Opcode == spv.OpIEqual && guard.Holds || test.Opcode == spv.OpINotEqual && !guard.Holds
	})
}
