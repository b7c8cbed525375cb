package reflect

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/base/suggest"
	spv "github.com/spvdb/spvdb/spvparse"
)

// EnumerantNamed returns the value of an enum that a user named, in any case or by an alias.
func EnumerantNamed(kind spv.Kind, name string) (*spv.EnumerantSpec, error) {
	if e := kind.Lookup(name); e != nil {
		return e, nil
	}
	var names []string
	for _, e := range kind.Spec().Enumerants {
		names = append(names, e.Name)
	}
	return nil, fmt.Errorf("there is no %v %q%s", kind, name, suggest.Hint(name, names))
}

// StagesNamed returns the stages that a user means. A name may be any start of one, and GLCompute needs
// no GL: frag, comp and mesh all work.
func StagesNamed(names []string) (stages []spv.ExecutionModel, err error) {
	const shortest = 3
	for _, name := range names {
		before := len(stages)
		for _, e := range spv.KindExecutionModel.Spec().Enumerants {
			if len(name) >= shortest && strings.HasPrefix(strings.ToLower(strings.TrimPrefix(e.Name, "GL")), strings.ToLower(name)) {
				stages = append(stages, spv.ExecutionModel(e.Value))
			}
		}
		if len(stages) > before {
			continue
		}
		e, err := EnumerantNamed(spv.KindExecutionModel, name)
		if err != nil {
			return nil, fmt.Errorf("%w; a stage is such as vertex, fragment or compute", err)
		}
		stages = append(stages, spv.ExecutionModel(e.Value))
	}
	return stages, nil
}
