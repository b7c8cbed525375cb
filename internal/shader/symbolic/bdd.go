package symbolic

import "github.com/spvdb/spvdb/internal/shader/flow"

// cond is a Boolean function of atoms, as a node of a reduced, ordered binary decision diagram.
// Equal functions are equal conds. Later atoms are nearer the root, so a branch adds one node.
type cond int32

const (
	never cond = iota
	always
)

func condOf(b bool) cond {
	if b {
		return always
	}
	return never
}

type node struct {
	atom      int32 // 0 for never and always
	low, high cond  // where the atom is false, and true
	doubtful  bool  // it depends on a doubtful atom
	weight    uint8 // its size as a tree, up to heavy
}

// heavy is the weight from which a condition is not kept in a value, since combining such grows them fast.
const heavy = 32

func (c *conditions) isHeavy(f cond) bool { return c.nodes[f].weight == heavy }

// isCrowded reports whether there are so many conditions that values should add no more. It takes
// code such as a software floating-point library, with thousands of selections.
func (c *conditions) isCrowded() bool { return len(c.nodes) > 2048 }

// key packs three numbers below mostNodes, as maps are quickest with a word.
func key(a, b, c cond) uint64 { return uint64(a)<<42 | uint64(b)<<21 | uint64(c) }

type conditions struct {
	budget  *budget
	nodes   []node
	unique  map[uint64]cond
	results map[uint64]cond

	atoms  []atom
	byTest map[test]cond
}

const (
	mostNodes = 1 << 20

	// In the keys of results, these stand for the operations other than ite.
	restricting cond = mostNodes + iota
	quantifying
)

func (c *conditions) reset() {
	c.nodes = append(c.nodes[:0], node{}, node{})
	c.atoms = append(c.atoms[:0], atom{})
	c.unique, c.results, c.byTest = emptied(c.unique), emptied(c.results), emptied(c.byTest)
}

// emptied replaces a large map, as clearing one takes as long as it ever was.
func emptied[K comparable, V any](table map[K]V) map[K]V {
	if table == nil || len(table) > 512 {
		return map[K]V{}
	}
	clear(table)
	return table
}

func (c *conditions) node(atom int32, low, high cond) cond {
	if low == high {
		return low
	}
	made, exists := c.unique[key(cond(atom), low, high)]
	if exists {
		return made
	}
	made = cond(len(c.nodes))
	if made == mostNodes {
		flow.GiveUp()
	}
	c.nodes = append(c.nodes, node{
		atom: atom, low: low, high: high,
		doubtful: c.atoms[atom].doubtful || c.nodes[low].doubtful || c.nodes[high].doubtful,
		weight:   min(1+c.nodes[low].weight+c.nodes[high].weight, heavy),
	})
	c.unique[key(cond(atom), low, high)] = made
	return made
}

func (c *conditions) split(f cond, atom int32) (low, high cond) {
	if n := c.nodes[f]; n.atom == atom {
		return n.low, n.high
	}
	return f, f
}

// ite is if-then-else: it returns "then where test holds, and otherwise elsewhere".
func (c *conditions) ite(test, then, otherwise cond) cond {
	if then == test {
		then = always
	}
	if otherwise == test {
		otherwise = never
	}
	switch {
	case test == always || then == otherwise:
		return then
	case test == never:
		return otherwise
	case then == always && otherwise == never:
		return test
	}
	asked := key(test, then, otherwise)
	if result, known := c.results[asked]; known {
		return result
	}
	c.budget.spend(2)
	top := max(c.nodes[test].atom, c.nodes[then].atom, c.nodes[otherwise].atom)
	testLow, testHigh := c.split(test, top)
	thenLow, thenHigh := c.split(then, top)
	otherLow, otherHigh := c.split(otherwise, top)
	result := c.node(top, c.ite(testLow, thenLow, otherLow), c.ite(testHigh, thenHigh, otherHigh))
	c.results[asked] = result
	return result
}

func (c *conditions) and(a, b cond) cond    { return c.ite(a, b, never) }
func (c *conditions) or(a, b cond) cond     { return c.ite(a, always, b) }
func (c *conditions) not(a cond) cond       { return c.ite(a, never, always) }
func (c *conditions) andNot(a, b cond) cond { return c.ite(b, never, a) }

// restrict returns a condition that agrees with f wherever given holds, and is mostly smaller.
// It is the operator of Coudert and Madre.
func (c *conditions) restrict(f, given cond) cond {
	switch {
	case f <= always || given <= always:
		return f
	case f == given:
		return always
	}
	asked := key(restricting, f, given)
	result, known := c.results[asked]
	if known {
		return result
	}
	c.budget.spend(2)
	n := c.nodes[f]
	low, high := c.split(given, max(n.atom, c.nodes[given].atom))
	switch {
	case c.nodes[given].atom > n.atom:
		result = c.restrict(f, c.or(low, high))
	case low == never:
		result = c.restrict(n.high, high)
	case high == never:
		result = c.restrict(n.low, low)
	default:
		result = c.node(n.atom, c.restrict(n.low, low), c.restrict(n.high, high))
	}
	c.results[asked] = result
	return result
}

// beyondDoubt returns where f holds whichever way the doubtful atoms go.
func (c *conditions) beyondDoubt(f cond) cond {
	if !c.nodes[f].doubtful {
		return f
	}
	asked := key(quantifying, f, never)
	result, known := c.results[asked]
	if known {
		return result
	}
	c.budget.spend(2)
	n := c.nodes[f]
	low, high := c.beyondDoubt(n.low), c.beyondDoubt(n.high)
	if c.atoms[n.atom].doubtful {
		result = c.and(low, high)
	} else {
		result = c.node(n.atom, low, high)
	}
	c.results[asked] = result
	return result
}
