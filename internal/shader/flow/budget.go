package flow

import "errors"

// ErrTooComplex is the error of a module whose analysis would take out of all proportion to its size.
var ErrTooComplex = errors.New("its branches, variables and calls are too entangled to analyse in bounded time and memory")

// The allowances are far above what compilers' output needs. A cell is some 16 bytes.
const (
	baseSteps           = 100_000_000
	stepsPerInstruction = 256
	baseCells           = 4_000_000
	cellsPerInstruction = 16
)

// budget bounds the work on one module. Running out unwinds to [Bounded], as the work is in inner
// loops that have no other way to fail.
type budget struct{ steps, cells int64 }

func newBudget(instructions int) budget {
	return budget{
		steps: baseSteps + stepsPerInstruction*int64(instructions),
		cells: baseCells + cellsPerInstruction*int64(instructions),
	}
}

// spend accounts for time.
func (b *budget) spend(steps int) {
	b.steps -= int64(steps)
	if b.steps < 0 {
		GiveUp()
	}
}

// reserve accounts for memory.
func (b *budget) reserve(cells int) {
	b.cells -= int64(cells)
	if b.cells < 0 {
		GiveUp()
	}
}

type exhausted struct{}

// GiveUp unwinds to the nearest [Bounded].
func GiveUp() { panic(exhausted{}) }

// Bounded runs work that may call [GiveUp], and then fails with [ErrTooComplex].
func Bounded[T any](work func() (T, error)) (result T, err error) {
	defer func() {
		switch cause := recover(); cause {
		case nil:
		case exhausted{}:
			err = ErrTooComplex
		default:
			panic(cause)
		}
	}()
	return work()
}
