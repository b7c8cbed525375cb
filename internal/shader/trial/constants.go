package trial

import (
	"cmp"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// What is fixed before the workgroup starts: constants, its size, and the built-ins.

const subgroupSize = 32

// likelySize is that of a workgroup whose size is left wholly to specialization. Large tiles take many to fill.
func (m *machine) likelySize() uint64 {
	if m.entry.Shared.Least.V >= 4096 {
		return 256
	}
	return 64
}

func (m *machine) readConstant(def *spv.Instruction, words []word) {
	c := m.Constant(def.Result)
	switch {
	case def.Opcode == spv.OpConstantNull:
	case c.SpecDependent && c.SpecID.Known:
		m.readDefault(c, &words[0])
	case def.Opcode == spv.OpSpecConstantOp:
		running := m.active
		m.active = []lane{0}
		m.compileValue(def, spv.As[spv.InstSpecConstantOp](def).Operation, m.operandsOf(def))()
		m.active = running
	case c.Elements != nil:
		for filled := 0; filled < len(words) && len(c.Elements) > 0; { // again only if it replicates its element
			for _, id := range c.Elements {
				filled += copy(words[filled:], m.register(id))
			}
		}
	default:
		words[0] = scalarOf(c)
	}
}

func scalarOf(c *reflect.Constant) word {
	if holds := c.Bool(); holds.Known {
		if holds.V {
			return word{bits: 1}
		}
		return word{}
	}
	n, known := c.Number()
	if known && !n.Float {
		return word{bits: n.Bits()}
	}
	if x, isFloat := n.Float64(); known && isFloat {
		return word{bits: math.Float64bits(x)}
	}
	return word{taint: guessed}
}

// readDefault gives all constants with one SpecId the largest of their defaults, as glslang gives a
// workgroup's size a constant of its own, whose default is 1.
func (m *machine) readDefault(c *reflect.Constant, w *word) {
	alike := slices.DeleteFunc(m.SpecConstants(), func(other *reflect.Constant) bool { return other.SpecID != c.SpecID })
	largest := slices.MaxFunc(alike, func(a, b *reflect.Constant) int {
		return cmp.Or(cmp.Compare(a.Count().V, b.Count().V), cmp.Compare(a.Name, b.Name))
	})
	m.spend(len(m.Constants) / 8)
	*w = scalarOf(largest)
	if x := m.sizedBy[0]; w.bits == 1 && m.entry.LocalSize[1].V*m.entry.LocalSize[2].V == 1 && x != nil && x.SpecID == c.SpecID {
		w.bits = m.likelySize()
	}
	described := Input{Source: m.Def(largest.ID), Value: float64(w.bits)}
	if largest.Type.Number.Float {
		described.Value = math.Float64frombits(w.bits)
	}
	in := m.input(inputKey{source: largest.ID}, described)
	in.isFixed = true
	w.taint |= specialized | in.bit
}

// sizeOperands returns the constants that give the workgroup's size, where there are any.
func (m *machine) sizeOperands() (size [3]*reflect.Constant) {
	var ids []spv.ID
	if mode, ok := m.entry.Mode(spv.ExecutionModeLocalSizeId); ok {
		for operand := range mode.Arguments.All() {
			ids = append(ids, operand.ID())
		}
	}
	for i := range m.Decorations {
		if c := m.Constant(m.Decorations[i].Target()); c != nil && m.Decorations[i:i+1].BuiltIn() == maybe.Of(spv.BuiltInWorkgroupSize) {
			ids = c.Elements
		}
	}
	for axis := range min(len(ids), len(size)) {
		size[axis] = m.Constant(ids[axis])
	}
	return size
}

// measureWorkgroup reports whether the workgroup has a size that can be tried.
func (m *machine) measureWorkgroup() bool {
	m.lanes = 1
	if m.entry.LocalSizeIsDefault {
		m.sizedBy = m.sizeOperands()
	}
	for axis, c := range m.sizedBy {
		size := uint64(m.entry.LocalSize[axis].V)
		if c != nil && c.SpecDependent {
			w := m.register(c.ID)[0]
			size, m.sizeTaint = w.bits, m.sizeTaint|w.taint
		}
		m.extent[axis] = int(min(size, mostLanes+1))
	}
	if vertices, ok := m.entry.Mode(spv.ExecutionModeOutputVertices); ok && m.entry.Is(spv.ExecutionModelTessellationControl) {
		m.extent = [3]int{int(min(vertices.Arguments.At(0).Word(), mostLanes+1)), 1, 1}
	}
	m.lanes = m.extent[0] * m.extent[1] * m.extent[2]
	return m.lanes >= 1 && m.lanes <= mostLanes
}

func (m *machine) subgroupTaint() taint {
	in := m.input(inputKey{scalar: math.MaxUint64}, Input{Name: "SubgroupSize", Value: subgroupSize})
	in.isFixed = true
	return bySubgroup | in.bit
}

func (m *machine) isModelledBuiltIn(v *flow.Variable) bool {
	if v.Class != spv.StorageClassInput || v.Global == nil || !v.Global.Decorations.BuiltIn().Known {
		return false
	}
	switch v.Global.Decorations.BuiltIn().V {
	case spv.BuiltInLocalInvocationId, spv.BuiltInLocalInvocationIndex, spv.BuiltInInvocationId, spv.BuiltInGlobalInvocationId,
		spv.BuiltInWorkgroupId, spv.BuiltInNumWorkgroups,
		spv.BuiltInSubgroupSize, spv.BuiltInNumSubgroups, spv.BuiltInSubgroupId, spv.BuiltInSubgroupLocalInvocationId:
		return m.size(v.Type) <= 3
	}
	return false
}

func (m *machine) setBuiltIn(o *object) {
	for axis := range o.words {
		t, value := m.builtIn(o.Global.Decorations.BuiltIn().V, axis)
		m.set(&o.words[axis], false, t, t.has(byLane), func(l lane) uint64 { return uint64(value(int(l))) })
	}
}

func (m *machine) builtIn(builtIn spv.BuiltIn, axis int) (taint, func(index int) int) {
	local := m.sizeTaint
	if m.extent[axis] > 1 {
		local |= byLane
	}
	switch builtIn {
	case spv.BuiltInLocalInvocationId:
		return local, func(index int) int { return LocalID(m.extent, index)[axis] }
	case spv.BuiltInGlobalInvocationId:
		t, group := m.workgroupID(axis)
		return t | local, func(index int) int { return group*m.extent[axis] + LocalID(m.extent, index)[axis] }
	case spv.BuiltInWorkgroupId:
		t, group := m.workgroupID(axis)
		return t, func(int) int { return group }
	case spv.BuiltInNumWorkgroups:
		_, group := m.workgroupID(axis)
		in := m.input(inputKey{scalar: math.MaxUint64 - 4 - uint64(axis)}, Input{Name: "NumWorkgroups." + "xyz"[axis:axis+1]})
		in.Value = max(m.choose(in, m.scenario.base), float64(group+1))
		return outside | in.bit, func(int) int { return int(in.Value) }
	case spv.BuiltInSubgroupSize:
		return m.subgroupTaint(), func(int) int { return subgroupSize }
	case spv.BuiltInNumSubgroups:
		return m.subgroupTaint() | m.sizeTaint, func(int) int { return (m.lanes + subgroupSize - 1) / subgroupSize }
	case spv.BuiltInSubgroupId:
		return m.subgroupTaint() | m.sizeTaint | byLane, func(index int) int { return index / subgroupSize }
	case spv.BuiltInSubgroupLocalInvocationId:
		return m.subgroupTaint() | m.sizeTaint | byLane, func(index int) int { return index % subgroupSize }
	}
	return m.sizeTaint | byLane, func(index int) int { return index }
}

// workgroupID does not count workgroup 0 as chosen from outside, as every dispatch has it.
func (m *machine) workgroupID(axis int) (taint, int) {
	in := m.input(inputKey{scalar: math.MaxUint64 - 1 - uint64(axis)}, Input{Name: "WorkgroupId." + "xyz"[axis:axis+1]})
	in.stride = m.extent[axis]
	if id := int(m.choose(in, 0)); id != 0 {
		return outside | in.bit, id
	}
	return in.bit, 0
}

// LocalID returns the local id that has this index in a workgroup of this size.
func LocalID(size [3]int, index int) [3]int {
	return [3]int{index % size[0], index / size[0] % size[1], index / (size[0] * size[1])}
}
