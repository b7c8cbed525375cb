package recipe

import (
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// ExecutableOf returns the machine code that holds one stage of a pipeline, and perhaps others with it.
func ExecutableOf(p *wire.Pipeline, result wire.Result, stage int) (wire.Executable, error) {
	bit := p.Stages[stage].Bit
	var holders []wire.Executable
	for _, e := range result.Executables {
		if e.Stages&bit != 0 {
			holders = append(holders, e)
		}
	}
	var all uint32
	place, alike := 0, 0 // among the stages of this kind, of which ray tracing can have many
	for i, s := range p.Stages {
		all |= s.Bit
		if i == stage {
			place = alike
		}
		if s.Bit == bit {
			alike++
		}
	}
	switch {
	case len(holders) == alike:
		return holders[place], nil
	case len(holders) > 0 && (alike == 1 || len(holders) == 1):
		return holders[0], nil // any other is a helper, such as the copy shader after a geometry shader
	case len(result.Executables) == 1 && link.Stages(bit) >= link.RayGeneration:
		whole := result.Executables[0] // older RADV makes one compute shader of them all
		whole.Stages = all
		return whole, nil
	}
	return wire.Executable{}, wire.NotSupported.Because("the driver gives no figures for the %s stage", link.Stages(bit).Words())
}
