package symbolic

import "github.com/spvdb/spvdb/internal/shader/flow"

// A step is an instruction, or as much work as one. Past the first allowance loops are no longer
// unrolled, past the second calls are no longer entered, and past the third the run is given up.
const (
	unrollingSteps, unrollingStepsPerInstruction = 40_000, 8
	enteringSteps, enteringStepsPerInstruction   = 100_000, 48
	mostSteps, mostStepsPerInstruction           = 1_000_000, 64

	copiesPerStep = 8   // values copied or compared
	mostDepth     = 256 // of calls and loops within each other
)

type budget struct {
	steps                     int
	unrolling, entering, most int
}

func newBudget(instructions int) budget {
	return budget{
		unrolling: unrollingSteps + unrollingStepsPerInstruction*instructions,
		entering:  enteringSteps + enteringStepsPerInstruction*instructions,
		most:      mostSteps + mostStepsPerInstruction*instructions,
	}
}

// spend unwinds to [flow.Bounded] when nothing is left, as the work is in inner loops that cannot fail.
func (b *budget) spend(steps int) {
	b.steps += steps
	if b.steps > b.most {
		flow.GiveUp()
	}
}
