package link

import (
	goreflect "reflect"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Variants saves time and memory among the shaders of one module, which most values leave the same.
type Variants struct {
	distinct []*Shader
	traffic  map[int]traffic // by the entry point's index
}

// Analyse is [Analyse] for one of many stages of the same module.
func (v *Variants) Analyse(u *analysis.Unit, s *Stage) (*Shader, error) {
	shader, err := analysis.Guard("linking", func() (*Shader, error) { return v.analyse(u, s) })
	return v.share(shader), err
}

// trafficOf takes the module before it is specialized, so that the answer holds for any values.
func (v *Variants) trafficOf(m *reflect.Module, e *reflect.EntryPoint) traffic {
	if !e.Stage.Known || StageOf(e.Stage.V).kind() != Graphics {
		return nil
	}
	if v.traffic == nil {
		v.traffic = map[int]traffic{}
	}
	if v.traffic[e.Index] == nil {
		v.traffic[e.Index] = traceTraffic(m, e)
	}
	return v.traffic[e.Index]
}

// share returns an earlier shader that is equal to s, or else s. s may be nil.
func (v *Variants) share(s *Shader) *Shader {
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
		if goreflect.DeepEqual(earlier, s) {
			return earlier
		}
	}
	if len(v.distinct) < mostCompared {
		v.distinct = append(v.distinct, s)
	}
	return s
}

func share[T any](own *[]T, other []T) {
	if goreflect.DeepEqual(*own, other) {
		*own = other
	}
}
