package virtual

import (
	"database/sql/driver"
	"fmt"
	"math"
	"slices"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/spvparse"
)

const moduleName = "spvdb"

// Modules returns what a connection must be opened with.
func (o *Source) Modules() map[string]vtab.Module { return map[string]vtab.Module{moduleName: o} }

// Serves reports whether SQL reads a relation through a virtual table in a database of this mode.
func Serves(r *relation.Relation, lean bool) bool {
	return r.PerModule() && !r.Stored(lean) || isFronted(r)
}

// CreateStatement makes a relation's virtual table, under any name.
func CreateStatement(r *relation.Relation, name string) string {
	return fmt.Sprintf("CREATE VIRTUAL TABLE temp.%s USING %s(%s)", name, moduleName, r.Name)
}

// Create implements [vtab.Module].
func (o *Source) Create(ctx vtab.Context, args []string) (vtab.Table, error) {
	return o.Connect(ctx, args)
}

// Connect implements [vtab.Module]. The last argument names the relation.
func (o *Source) Connect(ctx vtab.Context, args []string) (vtab.Table, error) {
	name := args[len(args)-1]
	r := o.layout.Find(name)
	if r == nil || !r.PerModule() {
		return nil, fmt.Errorf("%s is not a relation", name)
	}
	return &virtualTable{o, r}, ctx.Declare("CREATE TABLE x (" + catalog.Declarations(r.AllColumns()) + ")")
}

type virtualTable struct {
	source   *Source
	relation *relation.Relation
}

// A plan is a scan of every module, or one module narrowed perhaps by the column whose number,
// counting module_id as 0, is the plan's less planModule.
const (
	planScan = iota
	planModule
)

// decodeCost is what a decoded row costs beside a stored one. It is high, so that stored tables
// drive a join and look rows up here: the other way round, a lookup may scan a whole module.
const decodeCost = 20

// BestIndex narrows decoded rows only by integers: it is not told the collation of a text comparison.
// SQLite checks every row again, so a filter may let through more than was asked for.
func (t *virtualTable) BestIndex(info *vtab.IndexInfo) error {
	perModule, module := int64(max(t.relation.Typical, 1)), equality(info, 0)
	// Columns that come earlier are the more selective: keys lead, and result_id precedes type_id.
	for column, c := range t.relation.Columns {
		if narrow := equality(info, column+1); module >= 0 && narrow >= 0 && c.Type == relation.Integer {
			info.Constraints[module].ArgIndex, info.Constraints[narrow].ArgIndex = 0, 1
			info.IdxNum, info.EstimatedRows, info.EstimatedCost = int64(planModule+column+1), 1, 2
			return nil
		}
	}
	info.IdxNum, info.EstimatedRows = planScan, catalog.TypicalModules*perModule
	info.EstimatedCost = float64(decodeCost * info.EstimatedRows)
	if t.relation.Stored(t.source.layout.Lean) && t.planStored(info) {
		return nil
	}
	if module >= 0 {
		info.Constraints[module].ArgIndex = 0
		info.IdxNum, info.EstimatedRows, info.EstimatedCost = planModule, perModule, float64(decodeCost*perModule)
	}
	return nil
}

// equality returns the index of a usable equality on the column, or -1.
func equality(info *vtab.IndexInfo, column int) int {
	return slices.IndexFunc(info.Constraints, func(c vtab.Constraint) bool { return c.Usable && c.Op == vtab.OpEQ && c.Column == column })
}

func (t *virtualTable) Open() (vtab.Cursor, error) {
	c := &eitherCursor{stored: storedCursor{virtualTable: t}, decoded: cursor{virtualTable: t}}
	c.Cursor = &c.decoded
	return c, nil
}

func (t *virtualTable) Disconnect() error { return nil }
func (t *virtualTable) Destroy() error    { return nil }

type cursor struct {
	*virtualTable
	lastModule int64
	column     int // that narrows, or -1
	value      int64

	module  *decoded // nil at the end
	rows    *decodedRows
	matches []int // the rows to visit, when a column narrows
	at      int
}

func (c *cursor) Filter(plan int, _ string, args []vtab.Value) error {
	c.module, c.column, c.lastModule = nil, -1, math.MaxInt64
	if slices.ContainsFunc(args, func(arg vtab.Value) bool { return arg == nil }) {
		return nil // nothing equals NULL
	}
	first := int64(0)
	if plan >= planModule {
		if id, ok := args[0].(int64); ok {
			first, c.lastModule = id, id
		}
	}
	if plan > planModule {
		if value, ok := args[1].(int64); ok {
			c.column, c.value = plan-planModule-1, value
		}
	}
	return c.seek(first)
}

func (c *cursor) count() int {
	if c.column >= 0 {
		return len(c.matches)
	}
	return c.rows.Len
}

// seek moves to the first row of the first module from id on that has one.
func (c *cursor) seek(id int64) (err error) {
	for c.at = 0; id <= c.lastModule; id = c.module.id + 1 {
		if c.module, err = c.source.load(id, c.lastModule); err != nil || c.module == nil {
			return err
		}
		if c.rows, err = c.module.rows(c.relation); err != nil {
			c.source.note(err)
			return err
		}
		if c.column >= 0 {
			c.matches = c.rows.matching(c.column, c.value)
		}
		if c.count() > 0 {
			return nil
		}
	}
	c.module = nil
	return nil
}

func (c *cursor) Next() error {
	if c.at++; c.at < c.count() {
		return nil
	}
	return c.seek(c.module.id + 1)
}

func (c *cursor) Eof() bool { return c.module == nil }

func (c *cursor) row() int {
	if c.column >= 0 {
		return c.matches[c.at]
	}
	return c.at
}

func (c *cursor) Column(column int) (vtab.Value, error) {
	if column == 0 {
		return c.module.id, nil
	}
	return Present(&c.relation.Columns[column-1], c.rows.Cell(c.row(), column-1)), nil
}

// Present returns a cell as users see it.
func Present(column *relation.Column, cell driver.Value) driver.Value {
	if number, ok := cell.(int64); ok && column.Type == relation.Opcode {
		return spvparse.Opcode(number).String()
	}
	return cell
}

// rowid names a row. Every plan must give it the same one: SQLite goes by it to merge the terms of
// an OR, and to find the rows that a RIGHT or FULL JOIN has not matched.
func rowid(moduleID, row int64) int64 { return moduleID<<32 | row }

func (c *cursor) Rowid() (int64, error) { return rowid(c.module.id, int64(c.row())), nil }
func (c *cursor) Close() error          { return nil }
