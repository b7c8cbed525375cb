package needs

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

const (
	componentsPerLocation = 4
	componentBytes        = 4
)

type selector func(*reflect.InterfaceVariable) bool

func inputs(v *reflect.InterfaceVariable) bool       { return !v.IsOutput() }
func outputs(v *reflect.InterfaceVariable) bool      { return v.IsOutput() }
func vertexInputs(v *reflect.InterfaceVariable) bool { return inputs(v) && !v.Patch }
func vertexOutputs(v *reflect.InterfaceVariable) bool {
	return outputs(v) && !v.Patch && !v.PerPrimitive
}
func patchOutputs(v *reflect.InterfaceVariable) bool     { return outputs(v) && v.Patch }
func primitiveOutputs(v *reflect.InterfaceVariable) bool { return outputs(v) && v.PerPrimitive }

// summary measures part of an entry point's interface.
type summary struct {
	locations  int64 // up to and including the highest
	components int64 // up to and including the last of the highest location
	distinct   int64 // locations in use
	used       int64 // components in use, with those of the built-ins that the code reaches

	declaredBuiltIns int64 // components
	reachedBuiltIns  int64
	builtInLocations int64 // of those that the code reaches

	hasSecondSource bool // an output feeds dual-source blending
	evidence             // points at the highest location
}

func (c *collector) summarize(selected selector) (s summary) {
	ranges := make([][2]int64, 0, 16)
	for i := range c.entry.Interface {
		v := &c.entry.Interface[i]
		if !selected(v) {
			continue
		}
		s.cause = "inputs"
		if v.IsOutput() {
			s.cause = "outputs"
		}
		components := min(componentCount(v.Single), pastAnyLimit)
		if v.Decorations.Has(spv.DecorationBuiltIn) && !v.IsPrimitiveIndices() {
			s.addBuiltIn(components, v.Accessed)
		}
		if !v.Location.Known || v.LocationCount.V == 0 {
			continue
		}
		if v.Single.Innermost().Opcode != spv.OpTypeStruct {
			s.used += components
		}
		end := min(v.Location.V, pastAnyLimit) + min(v.LocationCount.V, pastAnyLimit)
		ranges = append(ranges, [2]int64{v.Location.V, end})
		if end > s.locations {
			s.locations, s.at = end, c.Def(v.Variable.ID)
		}
		inLast := v.Decorations.Int(spv.DecorationComponent).V + lastComponents(v.Single)
		s.components = max(s.components, componentsPerLocation*(end-1)+inLast)
		s.isDefault = s.isDefault || v.Single.SpecDependent
		s.hasSecondSource = s.hasSecondSource || v.Decorations.Int(spv.DecorationIndex).V == 1
	}
	s.distinct = covered(ranges)
	return s
}

func (s *summary) addBuiltIn(components int64, reached bool) {
	s.declaredBuiltIns += components
	if reached {
		s.reachedBuiltIns += components
		s.used += components
		s.builtInLocations += (components + componentsPerLocation - 1) / componentsPerLocation
	}
}

// covered counts the numbers that lie in any of the half-open ranges.
func covered(ranges [][2]int64) (count int64) {
	slices.SortFunc(ranges, func(a, b [2]int64) int { return cmp.Compare(a[0], b[0]) })
	end := int64(0)
	for _, r := range ranges {
		count += max(0, r[1]-max(r[0], end))
		end = max(end, r[1])
	}
	return count
}

// componentCount counts 32-bit components: a narrower value takes one, and a 64-bit value two.
func componentCount(t *reflect.Type) int64 {
	bytes := t.Innermost().Component().Packed.V
	if t.Innermost().Opcode == spv.OpTypeStruct || bytes == 0 {
		return t.Packed.V / componentBytes
	}
	return t.Packed.V / min(bytes, componentBytes)
}

// lastComponents counts the components that t uses in the last of its locations.
func lastComponents(t *reflect.Type) int64 {
	for t.IsArray() || t.Opcode == spv.OpTypeMatrix || len(t.Fields) > 0 {
		if len(t.Fields) > 0 {
			t = t.Fields[len(t.Fields)-1].Type
		} else {
			t = t.Element
		}
	}
	return (componentCount(t)+componentsPerLocation-1)%componentsPerLocation + 1
}
