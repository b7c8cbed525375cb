package trial

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/constant"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Input is something that a trial chose.
type Input struct {
	// Source is the load or query that gives it, or the specialization constant. It is nil if there is a Name.
	Source *spv.Instruction
	Name   string
	Value  float64
	IsData bool // it is the elements of a buffer or image, and has no one Value
}

// inputKey names an input in every machine of a module.
type inputKey struct {
	source spv.ID
	scalar uint64
}

type input struct {
	Input
	key     inputKey
	bit     taint // the last inputs of many share one
	isFixed bool  // no scenario changes it
	stride  int   // of a workgroup's id: the size of the workgroup along its axis
}

// scenario gives every input a value. That is base, unless it is among chosen.
type scenario struct {
	base    float64
	chosen  map[inputKey]float64
	patient bool
	// contrary turns each branch on a specialization constant the other way. That need not fit any values of
	// theirs, so it serves only to see suspects that the defaults leave out.
	contrary bool
}

// mostTurns bounds a loop that inputs keep going. Only its first turns are likely to differ.
func (s scenario) mostTurns() int {
	if s.patient {
		return 40
	}
	return 3
}

func (s scenario) equals(other scenario) bool {
	return s.base == other.base && maps.Equal(s.chosen, other.chosen)
}

// hint is a scenario that may make a comparison come out in a new way.
type hint struct {
	scenario scenario
	of       *comparison
}

type inputs struct {
	scenario scenario
	known    map[inputKey]*input
	all      []*input
	hints    []hint
}

func (m *machine) input(key inputKey, described Input) *input {
	if m.known[key] == nil {
		m.known[key] = &input{Input: described, key: key, bit: 1 << min(firstInput+len(m.all), 63)}
		m.all = append(m.all, m.known[key])
	}
	return m.known[key]
}

// choose returns the input's value in this trial.
func (m *machine) choose(in *input, usual float64) float64 {
	value, isChosen := m.scenario.chosen[in.key]
	if !isChosen {
		value = usual
	}
	in.Value = value
	return value
}

func (m *machine) witness(rests taint, isProven bool) Witness {
	w := Witness{Proven: isProven}
	for _, in := range m.all {
		isFirstWorkgroup := in.stride > 0 && in.Value == 0
		if rests.has(in.bit) && !isFirstWorkgroup {
			w.Inputs = append(w.Inputs, in.Input)
		}
	}
	return w
}

// inputReader is [machine.reader] for memory that the application fills. Elements of arrays get values of
// their own. If one is chosen, half of them get that.
func (m *machine) inputReader(load *spv.Instruction, pointer *word, scalar uint64, t *reflect.Type) (taint, func(lane, uint64) uint64) {
	rests, key := outside, inputKey{}
	if o := pointer.object; o != nil {
		key.source = o.ID
		if o.isWritten || o.mayBeWritten || o.Class == spv.StorageClassInput {
			rests |= guessed
		}
	}
	if !t.IsNumber() && t.Opcode != spv.OpTypeBool {
		return 0, func(_ lane, at uint64) uint64 { return mix(uint64(key.source), at) >> 16 } // a handle or an address
	}
	if !pointer.taint.has(inArray) && !pointer.varies {
		key.scalar = 1 + pointer.bits + scalar
		in := m.input(key, Input{Source: load})
		value := ofType(t, m.choose(in, m.scenario.base))
		return rests | in.bit, func(lane, uint64) uint64 { return value }
	}
	in := m.input(key, Input{Source: load, IsData: true})
	chosen, isChosen := m.scenario.chosen[key]
	return rests | sampled | in.bit, func(_ lane, at uint64) uint64 {
		hash := mix(mix(uint64(key.source), at), uint64(m.scenario.base))
		if isChosen && hash>>32&1 == 0 {
			return ofType(t, chosen)
		}
		return arbitrary(t, hash)
	}
}

// compileSize is for the length of a runtime array, or the size of an image.
func (m *machine) compileSize(in *spv.Instruction) func() {
	result, t := m.register(in.Result), m.ValueType(in.Result).Component()
	of := m.Root(m.operandsOf(in)[0])
	if def := m.Def(of); def.Opcode == spv.OpLoad {
		of = m.Root(spv.As[spv.InstLoad](def).Pointer)
	}
	return func() {
		for i := range result {
			size := m.input(inputKey{of, ^uint64(i)}, Input{Source: in})
			value := ofType(t, m.choose(size, max(m.scenario.base, 1)))
			m.set(&result[i], false, outside|size.bit, false, func(lane) uint64 { return value })
		}
	}
}

// comparison is what the trials have seen of one.
type comparison struct {
	constant.Comparison
	operand           constant.Type
	held, failed      bool
	byLane, hasParted bool
	suggested         []suggestion
}

type suggestion struct {
	input       *input
	value, base float64
}

func (c *comparison) isExplored() bool { return c.hasParted || c.held && c.failed && !c.byLane }

func (m *machine) comparisonOf(op spv.Opcode, operands []spv.ID) *comparison {
	t := m.ValueType(operands[0]).Component().Scalar()
	if c, ok := constant.ComparisonOf(op, t); ok {
		return &comparison{Comparison: c, operand: t}
	}
	return nil
}

func (m *machine) noteComparison(c *comparison, result, a, b *word) {
	isEquality := c.Order == constant.Equal || c.Order == constant.Less|constant.Greater
	if isEquality && result.taint.has(byLane) && result.taint.has(sampled|fromShared) && a.taint != 0 && b.taint != 0 {
		result.taint |= matched
	}
	first := m.active[0]
	c.held, c.failed = c.held || result.at(first) != 0, c.failed || result.at(first) == 0
	c.byLane, c.hasParted = result.taint.has(byLane), c.hasParted || result.varies
	if !c.isExplored() && result.taint.has(anyInput) {
		m.suggest(c, a.taint, constant.Number(b.at(first), c.operand, c.Signed), 1, 0, -1)
		m.suggest(c, b.taint, constant.Number(a.at(first), c.operand, c.Signed), 1, 0, -1)
	}
}

// suggest adds hints that put an input of one side of a comparison near the value of the other side.
func (m *machine) suggest(c *comparison, side taint, other float64, offsets ...float64) {
	const most = 24
	if m.isProbe || m.scenario.base < small || m.scenario.contrary {
		return
	}
	for rest := uint64(side & anyInput); rest != 0 && len(c.suggested) < most; rest &= rest - 1 {
		in := m.all[bits.TrailingZeros64(rest)-firstInput]
		for _, offset := range offsets {
			s := suggestion{in, other + offset, m.scenario.base}
			if in.stride > 0 && side.has(byLane) {
				s.value = float64(int(s.value) / in.stride)
			}
			isUsual := s.value >= 0 && s.value < 1<<24 || in.IsData || c.operand.Float
			if in.isFixed || !isUsual || s.value == in.Value && !in.IsData || slices.Contains(c.suggested, s) {
				continue
			}
			c.suggested = append(c.suggested, s)
			next := scenario{base: m.scenario.base, chosen: map[inputKey]float64{}}
			maps.Copy(next.chosen, m.scenario.chosen)
			next.chosen[in.key] = s.value
			m.hints = append(m.hints, hint{next, c})
		}
	}
}

func (m *machine) switchHints(selector *word, branch spv.InstSwitch) func() {
	c := &comparison{}
	return func() {
		m.spend(len(branch.Target))
		for _, target := range branch.Target {
			m.suggest(c, selector.taint, float64(target.Value.Bits()), 0)
		}
	}
}
