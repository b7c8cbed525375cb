package symbolic

import (
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/constant"
)

// test compares an unknown number with a constant. That of two unknowns compares their difference with 0.
type test struct {
	subject uint64
	order   constant.Order // just one
	bound   float64
}

// span is the values that an unknown number can have.
type span struct {
	low, high float64
	integer   bool
	zeroBits  uint64
}

func (s span) holds(x float64) bool {
	return s.low <= x && x <= s.high && (!s.integer || x == math.Trunc(x) && uint64(int64(x))&s.zeroBits == 0)
}

// atom is a test whose outcome is not known.
type atom struct {
	test
	span
	doubtful bool
	position int32 // of the instruction that first made the test
}

func (c *conditions) atom(a atom) cond {
	made, exists := c.byTest[a.test]
	if !exists {
		c.atoms = append(c.atoms, a)
		made = c.node(int32(len(c.atoms)-1), never, always)
		c.byTest[a.test] = made
	}
	return made
}

// outcome is one way that an atom went.
type outcome struct {
	*atom
	holds bool
}

// witness searches for outcomes that meet a condition, and that numbers can have together:
// x < 1 and x > 2 are two atoms, and yet no input passes both.
type witness struct {
	*conditions
	bySubject map[uint64][]outcome
	stepsLeft int
}

// satisfiable errs towards false, as it gives up on a long search.
func (c *conditions) satisfiable(f cond) bool {
	if f <= always {
		return f == always
	}
	const maxSearchSteps = 2000
	w := witness{c, map[uint64][]outcome{}, maxSearchSteps}
	found := w.search(f)
	c.budget.spend(maxSearchSteps - w.stepsLeft)
	return found
}

func (w *witness) search(f cond) bool {
	if f <= always {
		return f == always
	}
	n := w.nodes[f]
	return w.assume(outcome{&w.atoms[n.atom], false}, n.low) || w.assume(outcome{&w.atoms[n.atom], true}, n.high)
}

func (w *witness) assume(o outcome, rest cond) bool {
	if rest == never || w.stepsLeft <= 0 {
		return false
	}
	before := w.bySubject[o.subject]
	w.stepsLeft -= 1 + len(before)
	together := append(before, o)
	w.bySubject[o.subject] = together
	found := canHappen(together) && w.search(rest)
	w.bySubject[o.subject] = before
	return found
}

// canHappen tries the numbers at and beside each bound, since the outcomes change nowhere else.
func canHappen(outcomes []outcome) bool {
	for _, o := range slices.Backward(outcomes) {
		below, above := o.bound-1, o.bound+1
		if !o.integer {
			below, above = math.Nextafter(o.bound, math.Inf(-1)), math.Nextafter(o.bound, math.Inf(1))
		}
		for _, x := range [...]float64{o.bound, below, above, o.low, o.high} {
			excludes := func(o outcome) bool { return !o.span.holds(x) || (constant.OrderOf(x, o.bound) == o.order) != o.holds }
			if !slices.ContainsFunc(outcomes, excludes) {
				return true
			}
		}
	}
	return false
}
