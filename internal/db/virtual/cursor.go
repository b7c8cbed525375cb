package virtual

import (
	"encoding/json"
	"math"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// cursor visits decoded rows.
type cursor struct {
	*virtualTable
	reader reader

	encodedPlan string
	plan        plan
	request     request
	lastModule  int64
	scanned     bool // the last filter was for every module

	moduleID int64
	boxedID  vtab.Value
	rows     selection // none at the end
	at       int
}

func (c *cursor) Filter(_ int, encodedPlan string, args []vtab.Value) error {
	if encodedPlan != c.encodedPlan {
		c.encodedPlan, c.plan = encodedPlan, plan{}
		if err := json.Unmarshal([]byte(encodedPlan), &c.plan); err != nil {
			return err
		}
	}
	c.rows, c.at = selection{}, 0
	first, last := int64(0), int64(math.MaxInt64)
	if c.plan.OneModule {
		if args[0] == nil {
			return nil
		}
		if id, ok := args[0].(int64); ok {
			first, last = id, id
		}
		args = args[1:]
	}
	if !c.setConditions(args) {
		return nil
	}
	isScan := first != last
	if isScan || c.scanned { // what a scan decodes ahead suits that scan alone
		c.reader.restart()
	}
	c.lastModule, c.scanned = last, isScan
	return c.seek(first)
}

// setConditions returns false if no row can meet them.
func (c *cursor) setConditions(args []vtab.Value) bool {
	c.request = request{c.relation, c.plan.Columns, c.request.conditions[:0]}
	lists := args
	for _, t := range c.plan.Tests {
		if takesArgument(t.Op) {
			lists = lists[1:]
		}
	}
	for _, t := range c.plan.Tests {
		var argument vtab.Value
		if takesArgument(t.Op) {
			argument, args = args[0], args[1:]
		}
		var next condition
		var narrows bool
		switch {
		case t.IsList:
			var values []vtab.Value
			values, lists = sqlite.NextList(lists)
			next, narrows = listCondition(c.relation, t, values)
		case argument == nil && !comparesNull(t.Op):
			return false
		default:
			next, narrows = conditionOf(c.relation, t, argument)
		}
		if narrows {
			c.request.conditions = append(c.request.conditions, next)
		}
	}
	return true
}

// seek moves to the first row of the first module from id on that has one.
func (c *cursor) seek(id int64) (err error) {
	defer func() { c.source.note(err) }()
	c.rows, c.at = selection{}, 0
	for c.rows.count == 0 && id <= c.lastModule {
		module, err := c.reader.next(id, c.lastModule, c.request)
		if err != nil || module == nil {
			return err
		}
		c.rows, err = module.selectRows(c.request)
		if err != nil {
			return inModule(module.id, err)
		}
		c.moduleID, c.boxedID = module.id, nil
		id = module.id + 1
	}
	return nil
}

func (c *cursor) Next() error {
	c.at++
	if c.at < c.rows.count {
		return nil
	}
	return c.seek(c.moduleID + 1)
}

func (c *cursor) Eof() bool { return c.at >= c.rows.count }

func (c *cursor) Column(column int) (vtab.Value, error) {
	if column == 0 {
		if c.boxedID == nil {
			c.boxedID = c.moduleID
		}
		return c.boxedID, nil
	}
	value, err := analysis.Guard(c.relation.Name, func() (vtab.Value, error) { return c.value(column - 1), nil })
	if err != nil {
		err = inModule(c.moduleID, err)
		c.source.note(err)
	}
	return value, err
}

func (c *cursor) value(column int) vtab.Value {
	described := &c.relation.Columns[column]
	cell := described.Present(c.rows.At(c.rows.row(c.at), column))
	if cell.Kind() == relation.TextKind && described.Type != relation.Array {
		return c.source.words.box(cell.Text())
	}
	return cell.Value()
}

// rowid names a row. Every plan must give it the same one: SQLite goes by it to merge the terms of
// an OR, and to find the rows that a RIGHT or FULL JOIN has not matched.
func rowid(moduleID, row int64) int64 { return moduleID<<32 | row }

func (c *cursor) Rowid() (int64, error) { return rowid(c.moduleID, int64(c.rows.row(c.at))), nil }

func (c *cursor) Close() error {
	c.reader.stop()
	return nil
}

// boxedWords spares the allocation that handing a string to the driver takes, for the names that
// come again and again.
type boxedWords [256]vtab.Value

func (b *boxedWords) box(word string) vtab.Value {
	const longest = 64
	n := len(word)
	if n == 0 || n > longest {
		return word
	}
	slot := &b[byte(n*31)+word[n/2]*7+word[n-1]]
	if boxed, _ := (*slot).(string); boxed != word {
		*slot = word
	}
	return *slot
}
