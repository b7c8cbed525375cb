package trial

import (
	"math"
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// compile returns what runs an instruction that does not end a block.
func (m *machine) compile(in *spv.Instruction) func() {
	switch op := in.Opcode; {
	case op == spv.OpLoad:
		return m.compileLoad(in)
	case op == spv.OpStore:
		return m.compileStore(in)
	case reflect.IsAccessChain(op):
		return m.compileChain(in)
	case op == spv.OpFunctionCall:
		return m.compileCall(m.CallAt(in))
	case op.Class() == spv.ClassBarrier:
		return m.compileBarrier(in)
	case op.Class() == spv.ClassAtomic:
		return m.compileAtomic(in)
	case slices.Contains(m.suspects, in):
		return func() { m.arrive(in) }
	case in.Result == 0 || len(m.Accesses(in)) > 0 && op != spv.OpArrayLength:
		return m.compileOpaque(in)
	}
	return m.compileValue(in, in.Opcode, m.operandsOf(in))
}

// operandsOf returns the operands that are values.
func (m *machine) operandsOf(in *spv.Instruction) (ids []spv.ID) {
	for id := range reflect.IDs(in) {
		if def := m.Def(id); def != nil && def.Type != 0 && def.Opcode != spv.OpFunction {
			ids = append(ids, id)
		}
	}
	return ids
}

func (m *machine) compileValue(in *spv.Instruction, op spv.Opcode, operands []spv.ID) func() {
	result, keep := m.register(in.Result), m.keeps(in)
	if len(operands) == 0 || op == spv.OpCompositeInsert && len(operands) != 2 {
		return m.compileGuess(in, operands)
	}
	if sources := m.rearranged(in, op, operands); len(sources) == len(result) {
		return func() {
			for i, source := range sources {
				m.copyWord(&result[i], source, keep, 0)
			}
		}
	}
	switch op {
	case spv.OpArrayLength, spv.OpImageQuerySize, spv.OpImageQuerySizeLod:
		return m.compileSize(in)
	case spv.OpAny, spv.OpAll:
		return m.compileVote(in, m.register(operands[0]))
	case spv.OpGroupNonUniformElect:
		return func() {
			m.set(&result[0], keep, byLane|m.subgroupTaint(), true, func(l lane) uint64 { return 1 - min(uint64(l%subgroupSize), 1) })
		}
	}
	if fold := m.folder(in, op, operands); fold != nil {
		return m.compileComponents(in, op, operands, fold)
	}
	return m.compileGuess(in, operands)
}

// rearranged returns the word that each of a result's is a copy of, if that is all that the instruction does.
func (m *machine) rearranged(in *spv.Instruction, op spv.Opcode, operands []spv.ID) (sources []*word) {
	all := func(ids ...spv.ID) (list []*word) {
		for _, id := range ids {
			words := m.register(id)
			m.spend(len(words))
			for i := range words {
				list = append(list, &words[i])
			}
		}
		return list
	}
	t := m.ValueType(in.Result)
	switch op {
	case spv.OpCopyObject, spv.OpCopyLogical, spv.OpCompositeConstruct:
		return all(operands...)
	case spv.OpBitcast:
		if t.Component().Opcode == spv.OpTypeInt && m.ValueType(operands[0]).Component().Opcode == spv.OpTypeInt {
			return all(operands...)
		}
	case spv.OpCompositeExtract:
		if start, ok := m.locate(m.ValueType(operands[0]), in); ok {
			whole := m.register(operands[0])
			for i := start; i < min(start+int(m.size(t)), len(whole)); i++ {
				sources = append(sources, &whole[i])
			}
		}
	case spv.OpCompositeInsert:
		if start, ok := m.locate(t, in); ok {
			sources = all(operands[1])
			copy(sources[min(start, len(sources)):], all(operands[0]))
		}
	case spv.OpVectorShuffle:
		both := all(operands...)
		for _, component := range literals(in) {
			sources = append(sources, both[min(int(component), len(both)-1)])
		}
	}
	return sources
}

// folder computes one component of a result from one of each operand.
type folder func(a, b, c, d uint64) (uint64, bool)

// folder returns nil for an operation that does not work by component, or that no address is likely to need.
func (m *machine) folder(in *spv.Instruction, op spv.Opcode, operands []spv.ID) folder {
	if len(operands) > 4 {
		return nil
	}
	result, first := m.ValueType(in.Result).Component().Scalar(), m.ValueType(operands[0]).Component().Scalar()
	isSameShape := m.size(m.ValueType(in.Result)) == m.size(m.ValueType(operands[0]))
	switch {
	case op == spv.OpSelect:
		return func(condition, a, b, _ uint64) (uint64, bool) { return [2]uint64{b, a}[condition&1], true }
	case !isSameShape:
		return nil
	case op == spv.OpExtInst:
		return extendedFolder(in, result, first)
	case op == spv.OpBitcast && result.Width == 32 && first.Float:
		return func(a, _, _, _ uint64) (uint64, bool) {
			return uint64(math.Float32bits(float32(math.Float64frombits(a)))), true
		}
	case op == spv.OpBitcast && result.Width == 32 && result.Float:
		return func(a, _, _, _ uint64) (uint64, bool) {
			x := float64(math.Float32frombits(uint32(a)))
			return math.Float64bits(x), !math.IsNaN(x)
		}
	case op == spv.OpBitReverse:
		return func(a, _, _, _ uint64) (uint64, bool) { return bits.Reverse64(a) >> (64 - min(result.Width, 64)), true }
	case op == spv.OpBitFieldUExtract:
		return func(base, offset, count, _ uint64) (uint64, bool) { return base >> offset & (1<<count - 1), true }
	case op == spv.OpBitFieldInsert:
		return func(base, insert, offset, count uint64) (uint64, bool) {
			field := uint64(1<<count-1) << offset
			return base&^field | insert<<offset&field, offset+count <= uint64(result.Width)
		}
	}
	if class := op.Class(); len(operands) > 2 ||
		class != spv.ClassArithmetic && class != spv.ClassBit && class != spv.ClassConversion && class != spv.ClassRelationalAndLogical {
		return nil
	}
	return binaryFolder(op, result, first)
}

// binaryFolder decides as much as it can beforehand for the operations that most steps are spent on.
func binaryFolder(op spv.Opcode, result, first constant.Type) folder {
	if comparison, ok := constant.ComparisonOf(op, first); ok {
		return func(a, b, _, _ uint64) (uint64, bool) {
			if comparison.Holds(a, b, first) {
				return 1, true
			}
			return 0, true
		}
	}
	mask := uint64(1)<<min(result.Width, 64) - 1
	switch op {
	case spv.OpIAdd:
		return func(a, b, _, _ uint64) (uint64, bool) { return (a + b) & mask, true }
	case spv.OpIMul: // whose overflow is more likely the doing of the chosen inputs than of real ones
		return func(a, b, _, _ uint64) (uint64, bool) {
			product := constant.SignExtend(a, result.Width) * constant.SignExtend(b, result.Width)
			return a * b & mask, result.Width != 32 || product == int64(int32(product))
		}
	}
	return func(a, b, _, _ uint64) (uint64, bool) { return constant.FoldRounded(op, result, first, a, b) }
}

func extendedFolder(in *spv.Instruction, result, first constant.Type) folder {
	ext, _ := in.ExtInst()
	if reflect.MixesComponents(ext) {
		return nil
	}
	name := ext.String()
	number := func(x uint64) float64 { return constant.Number(x, first, name[0] != 'U') }
	// Strides and rounds of a scan are often computed as floats, where they are whole numbers.
	whole := func(x float64) (uint64, bool) { return math.Float64bits(x), x == math.Trunc(x) && math.Abs(x) <= 2048 }
	return func(a, b, c, _ uint64) (uint64, bool) {
		switch name {
		case "FindUMsb", "FindSMsb":
			return uint64(uint32(bits.Len64(a) - 1)), a < 1<<31
		case "Exp2":
			return whole(math.Exp2(number(a)))
		case "Log2":
			return whole(math.Log2(number(a)))
		case "Pow":
			return whole(math.Pow(number(a), number(b)))
		}
		return constant.FoldGLSL(name, result, [4]float64{number(a), number(b), number(c)})
	}
}

func (m *machine) compileComponents(in *spv.Instruction, op spv.Opcode, operands []spv.ID, fold folder) func() {
	result, keep := m.register(in.Result), m.keeps(in)
	t := m.ValueType(in.Result).Component()
	if flow.IsPointer(t) {
		return m.compileGuess(in, operands)
	}
	components := make([][4]*word, len(result))
	for i := range components {
		for j := range components[i] {
			words := m.register(operands[min(j, len(operands)-1)])
			components[i][j] = &words[min(i, len(words)-1)]
		}
	}
	compared := m.comparisonOf(op, operands)
	canFail := op.Class() == spv.ClassArithmetic && t.Opcode == spv.OpTypeInt
	return func() {
		for i := range components {
			a, b, c, d := components[i][0], components[i][1], components[i][2], components[i][3]
			var doubt taint
			varies := a.varies || b.varies || c.varies || d.varies
			m.set(&result[i], keep, a.taint|b.taint|c.taint|d.taint, varies, func(l lane) uint64 {
				x, ok := fold(a.at(l), b.at(l), c.at(l), d.at(l))
				if !ok {
					x, doubt = arbitrary(t, mix(mix(a.at(l), b.at(l)), mix(c.at(l), uint64(op)))), guessed
				}
				return x
			})
			result[i].taint |= doubt
			m.isStrained = m.isStrained || doubt != 0 && canFail && result[i].taint.has(outside)
			if compared != nil {
				m.noteComparison(compared, &result[i], a, b)
			}
		}
	}
}

func (m *machine) compileVote(in *spv.Instruction, votes []word) func() {
	result, keep := &m.register(in.Result)[0], m.keeps(in)
	least := uint64(1)
	if in.Opcode == spv.OpAll {
		least = uint64(len(votes))
	}
	return func() {
		t, varies := summarise(votes)
		m.set(result, keep, t, varies, func(l lane) (count uint64) {
			for i := range votes {
				count += votes[i].at(l)
			}
			return min(count/least, 1)
		})
	}
}

func summarise(values ...[]word) (t taint, varies bool) {
	for _, words := range values {
		for i := range words {
			t, varies = t|words[i].taint, varies || words[i].varies
		}
	}
	return t &^ inArray, varies
}

func digest(l lane, values [][]word) (hash uint64) {
	for _, words := range values {
		for i := range words {
			hash = mix(hash, words[i].at(l))
		}
	}
	return hash
}

func (m *machine) registersOf(ids []spv.ID) (values [][]word, scalars int) {
	for _, id := range ids {
		values = append(values, m.register(id))
		scalars += len(m.register(id))
	}
	return values, scalars
}

// compileGuess makes up a result that is the same for the same operands. A texel is not made up, but chosen.
func (m *machine) compileGuess(in *spv.Instruction, operands []spv.ID) func() {
	result, keep, types := m.register(in.Result), m.keeps(in), m.scalarTypes(m.ValueType(in.Result))
	values, scalars := m.registersOf(operands)
	rests := guessed
	switch class := in.Opcode.Class(); {
	case class == spv.ClassImage && types[0].IsNumber():
		rests = outside | sampled | m.input(inputKey{source: in.Result}, Input{Source: in, IsData: true}).bit
	case class == spv.ClassImage:
		rests = 0
	case class == spv.ClassNonUniform || class == spv.ClassGroup:
		rests |= m.subgroupTaint()
	}
	return func() {
		t, varies := summarise(values...)
		m.consulted |= rests & bySubgroup // which lanes its result comes from is not modelled
		for i := range result {
			if varies {
				m.spend(scalars * len(m.active))
			}
			m.set(&result[i], keep, t|rests, varies, func(l lane) uint64 {
				return arbitrary(types[i], mix(digest(l, values), uint64(in.Opcode)<<16|uint64(i)))
			})
		}
	}
}

// compileOpaque is for an instruction that may write through its pointers, or have an effect, in a way that is not modelled.
func (m *machine) compileOpaque(in *spv.Instruction) func() {
	operands := m.operandsOf(in)
	if m.needs[in.Position()]&valued == 0 {
		operands = slices.DeleteFunc(operands, func(id spv.ID) bool { return !flow.IsPointer(m.ValueType(id)) })
	}
	values, _ := m.registersOf(operands)
	guess := func() { m.noteEffect(values...) }
	if in.Result != 0 {
		guess = m.compileGuess(in, operands)
	}
	return func() {
		guess()
		t, _ := summarise(values...)
		for _, words := range values {
			if o := words[0].object; o != nil {
				o.mayBeWritten = true
				m.taintContent(o, t|guessed)
			}
		}
	}
}

// noteEffect adds what the running invocations do with these values to the digest of all effects.
func (m *machine) noteEffect(values ...[]word) {
	if !m.isProbe {
		return
	}
	m.spend(len(m.active) * len(values))
	for _, l := range m.active {
		m.effects += digest(l, values)
	}
}
