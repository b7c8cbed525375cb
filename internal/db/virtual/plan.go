package virtual

import (
	"encoding/json"
	"slices"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// IdxNum says where the rows come from, and so what IdxStr is.
const (
	fromModules = iota // a plan, as JSON
	fromStore          // a query
)

// plan is how to decode rows. Its arguments are the module's id, if it has one, and then a value
// for each test that takes one.
type plan struct {
	Columns   relation.ColumnSet // that the statement reads
	OneModule bool
	Tests     []test
}

// test is a comparison of a column, counted without module_id, with an argument.
type test struct {
	Column int
	Op     vtab.ConstraintOp
	IsList bool // an IN, whose values all come at once
}

// decodeCost is what a decoded row costs beside a stored one. It is high, so that stored tables
// drive a join and look rows up here: the other way round, a lookup may scan a whole module.
const decodeCost = 20

// testCost makes an equality seem to add cost, though it saves some. It may be an IN that cannot be had
// whole, and SQLite would decode the modules again for each of its values. It also asks for a plan
// without the IN, which must therefore be the cheaper.
const testCost = 1.2

// BestIndex implements [vtab.Table]. SQLite checks every row again, so a plan may let through
// more than was asked for.
func (t *virtualTable) BestIndex(info *vtab.IndexInfo) error {
	lists := sqlite.FindInLists(info)
	p := plan{Columns: relation.ColumnSet(info.ColUsed >> 1)}
	var arguments []int // indexes of constraints
	rows := int64(max(t.relation.Typical, 1))
	if module := equality(info, 0); module >= 0 {
		p.OneModule, arguments = true, []int{module}
	} else {
		rows *= catalog.TypicalModules
	}
	info.EstimatedRows, info.EstimatedCost = rows, float64(decodeCost*rows)

	key := t.keyConstraint(info)
	switch {
	case p.OneModule && key >= 0:
		arguments = append(arguments, key)
		info.EstimatedRows, info.EstimatedCost = 1, 2
	case t.relation.Stored(t.source.layout.Lean) && t.planStored(info):
		info.IdxNum = fromStore
		return nil
	default:
		for _, constraint := range t.testable(info) {
			arguments = append(arguments, constraint)
			switch c := &info.Constraints[constraint]; {
			case lists[constraint] && !p.OneModule: // for one module, reading a long list would take longer than its rows
				sqlite.TakeWhole(c)
			case c.Op == vtab.OpEQ || isPattern(c.Op):
				info.EstimatedCost *= testCost
			}
		}
	}
	next := 0
	for _, constraint := range arguments {
		c := &info.Constraints[constraint]
		if takesArgument(c.Op) {
			c.ArgIndex = next
			next++
		}
		if c.Column > 0 {
			p.Tests = append(p.Tests, test{c.Column - 1, c.Op, c.Omit})
		}
	}
	encoded, err := json.Marshal(p)
	info.IdxNum, info.IdxStr = fromModules, string(encoded)
	return err
}

// keyConstraint returns an equality that leaves about one row of a module, or -1. Columns that
// come earlier are the more selective: keys lead, and result_id precedes type_id.
func (t *virtualTable) keyConstraint(info *vtab.IndexInfo) int {
	for column, c := range t.relation.Columns {
		if constraint := equality(info, column+1); constraint >= 0 && c.Type == relation.Integer {
			return constraint
		}
	}
	return -1
}

// testable returns the constraints that a filter can apply. Those on lazy columns come last, so
// that a module with no row left by then is spared their analyses.
func (t *virtualTable) testable(info *vtab.IndexInfo) []int {
	var cheap, lazy []int
	for i, c := range info.Constraints {
		if !c.Usable || c.Column <= 0 || comparisons[c.Op] == 0 && !isPattern(c.Op) {
			continue
		}
		hasPattern := func(other vtab.Constraint) bool {
			return other.Usable && other.Column == c.Column && isPattern(other.Op)
		}
		if (c.Op == vtab.OpGE || c.Op == vtab.OpLT) && slices.ContainsFunc(info.Constraints, hasPattern) {
			continue // SQLite derives this range from the pattern's prefix, which is quicker to test
		}
		if t.relation.Columns[c.Column-1].Lazy {
			lazy = append(lazy, i)
		} else {
			cheap = append(cheap, i)
		}
	}
	return append(cheap, lazy...)
}

// equality returns the index of a usable equality on the column, or -1.
func equality(info *vtab.IndexInfo, column int) int {
	return slices.IndexFunc(info.Constraints, func(c vtab.Constraint) bool {
		return c.Usable && c.Op == vtab.OpEQ && c.Column == column
	})
}
