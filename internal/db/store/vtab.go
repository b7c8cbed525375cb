package store

import (
	"database/sql/driver"
	"fmt"
	"math"
	"slices"
	"strings"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/spvparse"
)

const onDemandModule = "spvdb"

// Create implements [vtab.Module].
func (o *onDemand) Create(ctx vtab.Context, args []string) (vtab.Table, error) {
	return o.Connect(ctx, args)
}

// Connect implements [vtab.Module]. The table's name says which relation it is.
func (o *onDemand) Connect(ctx vtab.Context, args []string) (vtab.Table, error) {
	const tableName = 2 // after the names of the module and the schema
	i := slices.IndexFunc(o.catalog.Relations, func(r *relation.Relation) bool { return r.PerModule() && r.Name == args[tableName] })
	if i < 0 {
		return nil, fmt.Errorf("%s is not a relation", args[tableName])
	}
	t := &virtualTable{o, o.catalog.Relations[i]}
	var columns []string
	for _, c := range t.relation.AllColumns() {
		columns = append(columns, declaration(c))
	}
	return t, ctx.Declare("CREATE TABLE x (" + strings.Join(columns, ", ") + ")")
}

type virtualTable struct {
	source   *onDemand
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
	info.IdxNum, info.EstimatedRows, info.EstimatedCost = planScan, typicalModules*perModule, float64(typicalModules*decodeCost*perModule)
	if isStored := t.relation.Stored(t.source.lean); (!isStored || !t.planStored(info)) && module >= 0 {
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
	c := &eitherCursor{stored: storedCursor{source: t.source}, decoded: cursor{virtualTable: t}}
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

func (c *cursor) Rowid() (int64, error) { return c.module.id<<32 | int64(c.row()), nil }
func (c *cursor) Close() error          { return nil }
