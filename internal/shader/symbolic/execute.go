package symbolic

import (
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// execute runs an instruction that does not end a block.
func (m *machine) execute(in *spv.Instruction) {
	switch in.Opcode {
	case spv.OpLine, spv.OpNoLine, spv.OpVariable, spv.OpPhi, spv.OpSelectionMerge, spv.OpLoopMerge:
	case spv.OpLifetimeStart, spv.OpLifetimeStop:
	case spv.OpLoad:
		m.set(in, m.loadFrom(m.pointerTo(spv.As[spv.InstLoad](in).Pointer, in.Result)))
	case spv.OpStore:
		store := spv.As[spv.InstStore](in)
		m.store(m.pointerTo(store.Pointer, store.Object), m.get(store.Object))
	case spv.OpCopyMemory:
		copied := spv.As[spv.InstCopyMemory](in)
		m.store(m.pointerTo(copied.Target, 0), m.loadFrom(m.pointerTo(copied.Source, 0)))
	case spv.OpFunctionCall:
		m.call(in)
	case spv.OpUndef:
		m.set(in, m.unsetValue(in))
	case spv.OpCopyObject, spv.OpCopyLogical:
		m.set(in, m.get(reflect.FirstOperand(in)))
	case spv.OpCompositeExtract:
		m.set(in, m.extract(in))
	case spv.OpCompositeInsert:
		m.set(in, m.insert(in))
	case spv.OpCompositeConstruct:
		m.set(in, m.construct(in))
	case spv.OpVectorShuffle:
		m.set(in, m.shuffle(in))
	case spv.OpVectorExtractDynamic, spv.OpVectorInsertDynamic:
		m.set(in, m.dynamicComponent(in))
	case spv.OpSelect:
		m.set(in, m.selection(in))
	case spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR:
		m.executeExtended(in)
	case spv.OpEmitVertex:
		m.emit()
	case spv.OpDemoteToHelperInvocation, spv.OpEmitStreamVertex:
		m.dropOutputs()
	case spv.OpControlBarrier:
		m.barriers++
	case spv.OpArrayLength:
		m.set(in, value{form: symbol, bits: mix(5, m.get(spv.As[spv.InstArrayLength](in).Structure).bits)})
	case spv.OpImageWrite:
		m.writeImage(in)
	case spv.OpCooperativeMatrixLoadTensorNV:
		// Its Object only fills what a view clips, and compilers pass the fresh target for it.
		load := spv.As[spv.InstCooperativeMatrixLoadTensorNV](in)
		m.report(m.use(m.get(load.TensorLayout)))
		m.report(m.use(m.get(load.Pointer)))
		m.set(in, m.input())
	case spv.OpCooperativeMatrixPerElementOpNV:
		m.mapElements(in)
	default:
		if reflect.IsAccessChain(in.Opcode) {
			m.set(in, m.accessChain(in))
		} else {
			m.executeByClass(in)
		}
	}
}

func (m *machine) executeByClass(in *spv.Instruction) {
	switch in.Opcode.Class() {
	case spv.ClassArithmetic, spv.ClassBit, spv.ClassRelationalAndLogical, spv.ClassConversion, spv.ClassDerivative:
		m.set(in, m.compute(operation{Instruction: in}))
	case spv.ClassImage, spv.ClassComposite:
		m.set(in, m.computeWhole(operation{Instruction: in}))
	case spv.ClassNonUniform, spv.ClassGroup:
		m.set(in, m.acrossInvocations(in))
	default:
		m.useAll(in)
		m.set(in, m.input())
	}
}

func (m *machine) executeExtended(in *spv.Instruction) {
	if m.IsDebug(in) {
		return
	}
	ext, _ := in.ExtInst()
	isGLSL := ext.Set == "GLSL.std.450" && ext.Spec != nil
	switch {
	case isGLSL && reflect.MixesComponents(ext):
		m.set(in, m.computeWhole(operation{Instruction: in, extended: ext.Spec}))
	case isGLSL:
		m.set(in, m.compute(operation{Instruction: in, extended: ext.Spec}))
	case !spv.IsNonSemantic(ext.Set):
		m.set(in, m.computeWhole(operation{Instruction: in}))
	}
}

// useAll is for an instruction with effects that the run does not model.
func (m *machine) useAll(in *spv.Instruction) {
	for id := range reflect.IDs(in) {
		v := m.get(id)
		m.report(m.use(v))
		m.escape(v)
	}
}

// mapElements does not use the matrix if the function ignores its elements, as one that fills a matrix does.
func (m *machine) mapElements(in *spv.Instruction) {
	const element = 2 // the parameter after the row and the column
	matrix, f := reflect.Operand(in, "Matrix"), m.Function(reflect.Operand(in, "Func"))
	isIgnored := f != nil && len(f.Parameters) > element && len(slices.Collect(m.Users(f.Parameters[element]))) == 0
	for id := range reflect.IDs(in) {
		if id != matrix || !isIgnored {
			m.report(m.use(m.get(id)))
		}
	}
	m.set(in, m.input())
}

// writeImage takes only the first component as used, as the image's format may have no more.
func (m *machine) writeImage(in *spv.Instruction) {
	write := spv.As[spv.InstImageWrite](in)
	texel := m.get(write.Texel)
	m.report(m.use(m.get(write.Coordinate)))
	m.report(m.faultsIn(texel))
	if texel.form == composite {
		texel = m.part(texel, 0)
	}
	m.report(m.use(texel))
}

// acrossInvocations lets a value be unset on some paths, as a broadcast may take it from an invocation that set it.
func (m *machine) acrossInvocations(in *spv.Instruction) value {
	result := m.doubt()
	for id := range reflect.IDs(in) {
		v := m.get(id)
		m.escape(v)
		result.faults = m.unite(result.faults, m.faultsIn(v))
		if v.tainted() && m.unsetIn(v).all == always {
			result.faults = m.unite(result.faults, m.use(v))
		}
	}
	return result
}

// literalPath appends the instruction's literals to path.
func literalPath(in *spv.Instruction, path []value) []value {
	for word := range reflect.Literals(in) {
		path = append(path, value{form: concrete, bits: uint64(word)})
	}
	return path
}

func (m *machine) extract(in *spv.Instruction) value {
	v := m.get(reflect.Operand(in, "Composite"))
	for _, index := range literalPath(in, make([]value, 0, 4)) {
		v = m.element(v, index)
	}
	return v
}

func (m *machine) insert(in *spv.Instruction) value {
	composite, object := m.get(reflect.Operand(in, "Composite")), m.held(reflect.Operand(in, "Object"))
	return m.replace(composite, m.typeOf(in), literalPath(in, make([]value, 0, 4)), object)
}

// held returns an operand that goes into a composite or a selection, where no pointer is followed.
func (m *machine) held(id spv.ID) value {
	v := m.get(id)
	if v.form == tracked {
		return m.forget(v)
	}
	return v
}

func (m *machine) construct(in *spv.Instruction) value {
	t := m.typeOf(in)
	count := m.partCount(t)
	operands := in.Arguments().Len()
	if count == 0 || count != int64(operands) && (!t.IsVector() || count > mostParts) {
		return m.computeWhole(operation{Instruction: in})
	}
	result := m.allocate(int(count))
	next := 0
	for id := range reflect.IDs(in) {
		v := m.held(id)
		lanes := 0
		if t.IsVector() {
			lanes = int(m.ValueType(id).Length.V)
		}
		for lane := 0; lane < max(lanes, 1) && next < int(count); lane++ {
			part := v
			if lanes > 0 {
				part = m.part(v, lane)
			}
			m.setPart(&result, next, part)
			next++
		}
	}
	return result
}

func (m *machine) shuffle(in *spv.Instruction) value {
	left, right := reflect.BinaryOperands(in)
	first, second := m.get(left), m.get(right)
	inFirst := uint64(m.ValueType(left).Length.V)
	lanes := literalPath(in, make([]value, 0, 4))
	result := m.allocate(len(lanes))
	for i, lane := range lanes {
		switch {
		case lane.bits == math.MaxUint32: // a compiler's padding
			m.setPart(&result, i, m.doubt())
		case lane.bits < inFirst:
			m.setPart(&result, i, m.element(first, lane))
		default:
			lane.bits -= inFirst
			m.setPart(&result, i, m.element(second, lane))
		}
	}
	return result
}

func (m *machine) dynamicComponent(in *spv.Instruction) value {
	whole, id := reflect.Operand(in, "Vector"), reflect.Operand(in, "Index")
	vector, t := m.get(whole), m.ValueType(whole)
	index := m.get(id)
	faults := m.checkIndex(t, index, m.ValueType(id))
	var result value
	if in.Opcode == spv.OpVectorExtractDynamic {
		result = m.element(vector, index)
	} else {
		result = m.replace(vector, t, []value{index}, m.get(reflect.Operand(in, "Component")))
	}
	result.faults = m.unite(result.faults, faults)
	return result
}

func (m *machine) selection(in *spv.Instruction) value {
	choose := func(condition, a, b value) value {
		if m.isCrowded() && condition.form != truth && !condition.tainted() && !a.tainted() && !b.tainted() {
			return m.doubt()
		}
		result := m.merge(m.truthOf(condition), a, b)
		result.faults = m.unite(result.faults, m.use(condition))
		return result
	}
	choice := spv.As[spv.InstSelect](in)
	condition, a, b := m.get(choice.Condition), m.held(choice.Object1), m.held(choice.Object2)
	lanes := m.ValueType(choice.Condition).Length.V
	if lanes == 0 {
		return choose(condition, a, b)
	}
	return m.mapParts(condition, int(min(lanes, mostParts)), func(i int, lane value) value {
		return choose(lane, m.part(a, i), m.part(b, i))
	})
}
