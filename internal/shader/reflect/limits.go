package reflect

import (
	"fmt"
	"math"
)

// Limits bounds the work that a small module can ask for.
type Limits struct {
	TypeDepth int // types nested in one another
	Members   int // members flattened from one block
}

// DefaultLimits is far above what compilers emit.
var DefaultLimits = Limits{TypeDepth: 1024, Members: 100_000}

// Sharing multiplies: many variables of one large type, many entry points over one call tree, a
// long name in every member path. The budget keeps the total in step with the module's size.
const (
	stepsPerWord   = 64
	stepsPerMember = 128 // of Limits.Members
	stepsPerRow    = 32
	bytesPerStep   = 8
)

type budget struct {
	limits  Limits
	steps   int64
	refusal error
}

var unlimited = budget{limits: Limits{math.MaxInt, math.MaxInt}, steps: math.MaxInt64}

func newBudget(limits Limits, words int) budget {
	members := min(max(limits.Members, DefaultLimits.Members), math.MaxInt32)
	return budget{limits: limits, steps: stepsPerWord*int64(words) + stepsPerMember*int64(members)}
}

func (b *budget) refuse(format string, args ...any) {
	if b.refusal == nil {
		b.refusal = fmt.Errorf(format, args...)
	}
}

// spend reports whether work may go on.
func (b *budget) spend(steps int) bool {
	if b.steps -= int64(steps); b.steps < 0 {
		b.refuse("expands to far more members, names and uses than its size explains; raise the member limit (--max-members) to accept it")
	}
	return b.refusal == nil
}

func (b *budget) spendRow(textBytes int) bool { return b.spend(stepsPerRow + textBytes/bytesPerStep) }

func (b *budget) withinDepth(depth int) bool {
	if depth > b.limits.TypeDepth {
		b.refuse("types nest more than %d deep; raise the type depth limit (--max-type-depth) to accept it", b.limits.TypeDepth)
	}
	return b.refusal == nil
}
