package link

import "reflect"

// Variants saves memory among the shaders of one module, which most values leave the same.
type Variants struct{ distinct []*Shader }

// Share returns an earlier shader that is equal to s, or else s. s may be nil.
func (v *Variants) Share(s *Shader) *Shader {
	const mostCompared = 16
	if s == nil {
		return nil
	}
	if len(v.distinct) > 0 {
		first := v.distinct[0]
		share(&s.inputs.varyings, first.inputs.varyings)
		share(&s.outputs.varyings, first.outputs.varyings)
		share(&s.modes, first.modes)
		share(&s.constants, first.constants)
		share(&s.descriptors, first.descriptors)
	}
	for _, earlier := range v.distinct {
		if reflect.DeepEqual(earlier, s) {
			return earlier
		}
	}
	if len(v.distinct) < mostCompared {
		v.distinct = append(v.distinct, s)
	}
	return s
}

func share[T any](own *[]T, other []T) {
	if reflect.DeepEqual(*own, other) {
		*own = other
	}
}
