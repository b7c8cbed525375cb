package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"slices"
	"strings"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/relation"
)

// Stored instructions are in order of opcode: quick to search by one, and slow to scan or to join
// on anything else. So even in a full database spvdb puts a virtual table in front of them, which
// reads the stored rows for a question about opcodes, and decodes modules for any other.

// isFronted reports whether a relation has a virtual table even where its rows are stored.
func isFronted(r *relation.Relation) bool { return r.Packed && r.Name != opcodeWayIn }

// The stored rows match without regard to case or trailing spaces, so under any collation they
// include what was asked for.
var nameComparisons = map[vtab.ConstraintOp]string{vtab.OpEQ: " = rtrim(?)", vtab.OpLIKE: " LIKE ?", vtab.OpGLOB: " GLOB ?"}

// rowsOfAnOpcode is what the planner is told that one opcode has in a corpus.
const rowsOfAnOpcode = 50_000

// planStored chooses the stored rows if they suit. IdxStr is then a query whose rows hold the
// relation's columns, a rowid, and how often the row repeats.
func (t *virtualTable) planStored(info *vtab.IndexInfo) bool {
	columns := t.relation.AllColumns()
	opcode := slices.IndexFunc(columns, func(c relation.Column) bool { return c.Type == relation.Opcode })
	selected := make([]string, len(columns))
	for i, c := range columns {
		if selected[i] = "NULL"; info.ColUsed>>i&1 != 0 {
			selected[i] = c.Name
		}
	}
	query := "SELECT " + strings.Join(selected, ", ")
	if len(info.Constraints) == 0 && info.ColUsed&^(1|1<<opcode) == 0 { // only counts, as in a histogram
		info.IdxStr = query + ", 0, n FROM main." + opcodeWayIn + " ORDER BY opcode"
		info.OrderByConsumed = len(info.OrderBy) == 1 && info.OrderBy[0].Column == opcode
		if info.OrderByConsumed && info.OrderBy[0].Desc { // a GROUP BY takes its direction from the ORDER BY
			info.IdxStr += " DESC"
		}
		return true
	}
	name := slices.IndexFunc(info.Constraints, func(c vtab.Constraint) bool {
		return c.Usable && nameComparisons[c.Op] != "" && (c.Column == opcode || c.Column > 0 && columns[c.Column].OnlyWhere != "")
	})
	if name < 0 {
		return false
	}
	compared := columns[info.Constraints[name].Column]
	info.IdxStr = query + ", module_id << 32 | position, 1 FROM main." + t.relation.Name + " WHERE " + compared.Name + nameComparisons[info.Constraints[name].Op]
	info.Constraints[name].ArgIndex, info.EstimatedRows = 0, rowsOfAnOpcode
	if compared.OnlyWhere != "" {
		info.IdxStr += " AND " + compared.OnlyWhere
	}
	if module := equality(info, 0); module >= 0 {
		info.IdxStr += " AND module_id = ?"
		info.Constraints[module].ArgIndex, info.EstimatedRows = 1, int64(t.relation.Typical/keyValues)
	}
	info.EstimatedCost = float64(info.EstimatedRows * decodeCost)
	return true
}

// storedCursor runs the query of a stored plan.
type storedCursor struct {
	source    *onDemand
	query     string
	statement driver.Stmt
	rows      driver.Rows
	row       []driver.Value
	repeats   int64 // 0 at the end
}

func (c *storedCursor) Filter(_ int, query string, args []vtab.Value) (err error) {
	defer func() { c.source.note(err) }()
	if err := c.closeRows(); err != nil {
		return err
	}
	if query != c.query {
		if err := c.Close(); err != nil {
			return err
		}
		if c.statement, err = c.source.raw.Prepare(query); err != nil {
			return err
		}
		c.query = query
	}
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	if c.rows, err = c.statement.(driver.StmtQueryContext).QueryContext(context.Background(), named); err != nil {
		return err
	}
	c.row, c.repeats = make([]driver.Value, len(c.rows.Columns())), 0
	return c.Next()
}

func (c *storedCursor) Next() error {
	if c.repeats--; c.repeats > 0 {
		return nil
	}
	c.repeats = 0
	switch err := c.rows.Next(c.row); {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		c.source.note(err)
		return err
	}
	c.repeats, _ = c.row[len(c.row)-1].(int64)
	return nil
}

func (c *storedCursor) Eof() bool { return c.repeats == 0 }

func (c *storedCursor) Column(column int) (vtab.Value, error) { return c.row[column], nil }

func (c *storedCursor) Rowid() (int64, error) {
	id, _ := c.row[len(c.row)-2].(int64)
	return id, nil
}

func (c *storedCursor) closeRows() (err error) {
	if c.rows != nil {
		err, c.rows = c.rows.Close(), nil
	}
	return err
}

func (c *storedCursor) Close() error {
	err := c.closeRows()
	if c.statement != nil {
		err, c.statement, c.query = errors.Join(err, c.statement.Close()), nil, ""
	}
	return err
}

// eitherCursor follows the plan of each filter: the terms of an OR may have different ones.
type eitherCursor struct {
	vtab.Cursor
	stored  storedCursor
	decoded cursor
}

func (c *eitherCursor) Filter(plan int, query string, args []vtab.Value) error {
	if c.Cursor = &c.decoded; query != "" {
		c.Cursor = &c.stored
	}
	return c.Cursor.Filter(plan, query, args)
}

func (c *eitherCursor) Close() error { return c.stored.Close() }
