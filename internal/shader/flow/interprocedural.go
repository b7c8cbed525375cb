package flow

import (
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// OriginAcrossCalls is [Memory.Origin], but it also sees through integer conversions, into a callee with one
// return, and out to the caller when all calls pass the same.
func (m *Memory) OriginAcrossCalls(id spv.ID) Value { return m.TraceAcrossCalls(Value{ID: id}) }

// TraceAcrossCalls is [Memory.OriginAcrossCalls] for any value.
func (m *Memory) TraceAcrossCalls(v Value) Value {
	for fuel := maxTraceSteps; fuel > 0; fuel-- {
		v = m.trace(v, &fuel)
		earlier, ok := m.stepAcross(v, &fuel)
		if !ok {
			break
		}
		v = earlier
	}
	return v
}

func (m *Memory) stepAcross(v Value, fuel *int) (Value, bool) {
	if f := m.Receiver(v); f != nil {
		return m.commonArgument(f, v, fuel)
	}
	def := m.Def(v.ID)
	if def == nil {
		return v, false
	}
	if call := m.CallAt(def); call != nil && len(call.Callee.Order) > 0 {
		last := call.Callee.Order[len(call.Callee.Order)-1]
		isOnlyReturn := last.Terminator().Opcode == spv.OpReturnValue && last.PostDominates(call.Callee.Order[0])
		return Value{ID: last.Returned(), Path: v.Path}, isOnlyReturn
	}
	converts := def.Opcode == spv.OpBitcast || def.Opcode == spv.OpUConvert || def.Opcode == spv.OpSConvert
	from := reflect.FirstOperand(def)
	return Value{ID: from, Path: v.Path}, converts && m.ValueType(from).Length == m.ValueType(v.ID).Length
}

func (m *Memory) commonArgument(f *Function, v Value, fuel *int) (common Value, found bool) {
	for _, call := range f.Callers {
		*fuel--
		given, ok := m.passed(v, call, fuel)
		given = m.trace(given, fuel)
		if !ok || *fuel <= 0 || found && !given.Same(common) {
			return v, false
		}
		common, found = given, true
	}
	return common, found
}

// BuiltInOf returns the built-in that an integer is a copy of, or a copy of the first component of.
func (m *Memory) BuiltInOf(id spv.ID) maybe.Value[spv.BuiltIn] {
	v := m.OriginAcrossCalls(id)
	load := m.Def(v.ID)
	if load == nil || load.Opcode != spv.OpLoad {
		return maybe.Value[spv.BuiltIn]{}
	}
	place := m.Place(spv.As[spv.InstLoad](load).Pointer)
	fuel := maxTraceSteps
	path, known := m.constantPath(place.Path, &fuel)
	isFirst := !slices.ContainsFunc(append(path, v.Path...), func(index int64) bool { return index != 0 })
	if !known || !isFirst || place.Variable == nil || place.Variable.Global == nil {
		return maybe.Value[spv.BuiltIn]{}
	}
	return place.Variable.Global.Decorations.BuiltIn()
}

// Guard is a conditional branch that must have gone one way for control to get somewhere.
type Guard struct {
	Condition spv.ID
	Holds     bool
}

// Guards returns the nearest guards of a block within its function, innermost first.
func (p *Program) Guards(b *Block) (guards []Guard) {
	for steps := 0; b.Dominator != nil && steps < maxTraceSteps; steps++ {
		above := b.Dominator
		isArm := len(b.Predecessors) == 1 || len(b.Predecessors) == 2 && b.IsHeader()
		if isArm && above.Terminator().Opcode == spv.OpBranchConditional && len(above.Successors) == 2 {
			guards = append(guards, Guard{above.Condition(), above.Successors[0] == b})
		}
		b = above
	}
	return guards
}

// MustEqual reports whether two integers are surely equal: copies of one value, or loads of one input.
func (m *Memory) MustEqual(a, b spv.ID) bool {
	first, second := m.OriginAcrossCalls(a), m.OriginAcrossCalls(b)
	if first.Same(second) {
		return true
	}
	x, y := m.Def(first.ID), m.Def(second.ID)
	if x == nil || y == nil || x.Opcode != spv.OpLoad || y.Opcode != spv.OpLoad || !slices.Equal(first.Path, second.Path) {
		return false
	}
	here, there := m.Place(spv.As[spv.InstLoad](x).Pointer), m.Place(spv.As[spv.InstLoad](y).Pointer)
	isInput := here.Variable != nil && here.Variable.Class == spv.StorageClassInput
	return isInput && here.Variable == there.Variable && slices.Equal(here.Path, there.Path)
}
