package flow

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Value is a part of an instruction's result, or of a version of a variable.
type Value struct {
	ID      spv.ID   // 0 if it is part of a version
	Version *Version // nil if it is part of a result
	Path    []int64  // empty for the whole
}

// Same reports whether both name the same part of the same thing.
func (v Value) Same(other Value) bool {
	return v.ID == other.ID && v.Version == other.Version && slices.Equal(v.Path, other.Path)
}

// Components yields each component of a vector, or the whole of any other value.
func (m *Memory) Components(id spv.ID) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		t := m.ValueType(id)
		if !t.IsVector() {
			yield(Value{ID: id})
			return
		}
		const most = 16 // a longer vector is a cooperative one
		for i := range min(t.Length.V, most) {
			if !yield(Value{ID: id, Path: []int64{i}}) {
				return
			}
		}
	}
}

// maxTraceSteps bounds the steps of one question about a value. The answer after that is "not known".
const maxTraceSteps = 256

// Origin returns what the value id was copied from, within its function. It sees through loads and
// stores, copies, and the building and taking apart of composites. It stops at a computation, a
// phi or merge, a parameter, or a load from memory that is not followed.
func (m *Memory) Origin(id spv.ID) Value { return m.Trace(Value{ID: id}) }

// Trace is [Memory.Origin] for any value.
func (m *Memory) Trace(v Value) Value {
	fuel := maxTraceSteps
	return m.trace(v, &fuel)
}

func (m *Memory) trace(v Value, fuel *int) Value {
	for ; *fuel > 0; *fuel-- {
		earlier, ok := m.stepBack(v, fuel)
		if !ok {
			break
		}
		v = earlier
	}
	return v
}

func (m *Memory) stepBack(v Value, fuel *int) (Value, bool) {
	if v.Version != nil {
		return m.stepBackInVariable(v, fuel)
	}
	def := m.Def(v.ID)
	if def == nil {
		return v, false
	}
	switch def.Opcode {
	case spv.OpCopyObject, spv.OpCopyLogical:
		return Value{ID: reflect.FirstOperand(def), Path: v.Path}, true
	case spv.OpLoad:
		seen := m.Seen(def)
		if seen == nil {
			return v, false
		}
		path, known := m.constantPath(m.Accesses(def)[0].Path, fuel)
		return Value{Version: seen, Path: append(path, v.Path...)}, known
	case spv.OpSelect:
		picked := m.picked(def)
		return Value{ID: picked, Path: v.Path}, picked != 0
	case spv.OpCompositeExtract:
		return Value{ID: reflect.Operand(def, "Composite"), Path: append(literals(def), v.Path...)}, true
	case spv.OpCompositeInsert:
		before := Value{ID: reflect.Operand(def, "Composite"), Path: v.Path}
		return overwritten(v, literals(def), reflect.Operand(def, "Object"), before)
	case spv.OpCompositeConstruct, spv.OpConstantComposite, spv.OpSpecConstantComposite, spv.OpVectorShuffle:
		if len(v.Path) > 0 {
			return m.constituent(def, v.Path)
		}
	}
	return v, false
}

func (m *Memory) stepBackInVariable(v Value, fuel *int) (Value, bool) {
	version := v.Version
	switch version.Kind {
	case Initial:
		// A global's initializer holds at the start of a function only if nothing ever writes it.
		variable := version.Variable
		return Value{ID: variable.Initializer, Path: v.Path}, variable.Initializer != 0 && (variable.IsLocal() || !variable.written)
	case Merged:
		only := version.onlyInput()
		return Value{Version: only, Path: v.Path}, only != nil
	}
	path, known := m.constantPath(version.Path, fuel)
	earlier, ok := overwritten(v, path, version.Value, Value{Version: version.Previous, Path: v.Path})
	isUntouched := earlier.Version != nil
	return earlier, ok && (isUntouched || known && version.Kind == Stored)
}

// picked returns the operand that an OpSelect on a literal constant picks, and otherwise 0.
func (p *Program) picked(in *spv.Instruction) spv.ID {
	choice := spv.As[spv.InstSelect](in)
	condition := p.Constant(choice.Condition)
	switch {
	case condition == nil || condition.IsSpec || !condition.Bool().Known:
		return 0
	case condition.Bool().V:
		return choice.Object1
	}
	return choice.Object2
}

// onlyInput returns the input of a merge to which just one edge is ever taken, or nil.
func (v *Version) onlyInput() (only *Version) {
	for _, input := range v.Inputs {
		if input != nil && only != nil {
			return nil
		}
		only = cmp.Or(input, only)
	}
	return only
}

// overwritten returns what v is after object was written at path: a part of object, or as before.
func overwritten(v Value, path []int64, object spv.ID, before Value) (Value, bool) {
	common := min(len(path), len(v.Path))
	if !slices.Equal(path[:common], v.Path[:common]) {
		return before, true
	}
	return Value{ID: object, Path: v.Path[common:]}, common == len(path)
}

// constituent returns the operand that a part of a newly built composite comes from.
func (m *Memory) constituent(in *spv.Instruction, path []int64) (Value, bool) {
	index, arguments := path[0], in.Arguments()
	if in.Opcode == spv.OpVectorShuffle {
		components := literals(in)
		if index < 0 || index >= int64(len(components)) || components[index] == math.MaxUint32 {
			return Value{}, false
		}
		index = components[index]
	}
	if !m.ValueType(in.Result).IsVector() {
		if index < 0 || index >= int64(arguments.Len()) {
			return Value{}, false
		}
		return Value{ID: arguments.At(int(index)).ID(), Path: path[1:]}, true
	}
	for id := range reflect.IDs(in) {
		switch t := m.ValueType(id); {
		case !t.IsVector() && index == 0:
			return Value{ID: id}, true
		case !t.IsVector():
			index--
		case index < t.Length.V:
			return Value{ID: id, Path: []int64{index}}, true
		default:
			index -= t.Length.V
		}
	}
	return Value{}, false
}

// literals returns the instruction's operands that are not ids.
func literals(in *spv.Instruction) (list []int64) {
	for word := range reflect.Literals(in) {
		list = append(list, int64(word))
	}
	return list
}

// constantPath returns the indexes up to the first that is not a known constant, and whether that is all.
func (m *Memory) constantPath(indexes []spv.ID, fuel *int) (path []int64, whole bool) {
	for _, id := range indexes {
		bits, known := m.fold(Value{ID: id}, fuel)
		if !known {
			return path, false
		}
		path = append(path, int64(bits))
	}
	return path, true
}

// Passed returns what the call gives for a value that its callee starts with: a part of a
// parameter, or of the initial version of a shared variable.
func (m *Memory) Passed(v Value, call *Call) (Value, bool) {
	fuel := maxTraceSteps
	return m.passed(v, call, &fuel)
}

func (m *Memory) passed(v Value, call *Call, fuel *int) (Value, bool) {
	if call.Opaque() || !call.Block.Live || m.Receiver(v) != call.Callee {
		return v, false
	}
	if v.Version == nil {
		return Value{ID: call.Arguments[slices.Index(call.Callee.Parameters, v.ID)], Path: v.Path}, true
	}
	access := m.Accesses(call.Instruction)[v.Version.Shared.index]
	path, known := m.constantPath(access.Path, fuel)
	return Value{Version: access.Before, Path: append(path, v.Path...)}, known && access.Before != nil
}

// Receiver returns the function that gets the value from its callers, or nil if it is no such value.
func (m *Memory) Receiver(v Value) *Function {
	if v.Version != nil {
		if v.Version.Shared != nil {
			return v.Version.Block.Function
		}
		return nil
	}
	if def := m.Def(v.ID); def != nil && def.Opcode == spv.OpFunctionParameter {
		if f := m.FunctionAt(def.Position()); f != nil && slices.Contains(f.Parameters, v.ID) {
			return f
		}
	}
	return nil
}
