package virtual

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// Stored instructions are in order of opcode: quick to search by one, and slow to scan or to join
// on anything else. So even in a full database spvdb puts a virtual table in front of them, which
// reads the stored rows for a question about opcodes, and decodes modules for any other.

// isFronted reports whether a relation has a virtual table even where its rows are stored.
func isFronted(r *relation.Relation) bool { return r.Packed && r.Name != catalog.OpcodeWayIn }

// The stored rows match without regard to case or trailing spaces, so under any collation they
// include what was asked for.
var nameComparisons = map[vtab.ConstraintOp]string{vtab.OpEQ: " = rtrim(?)", vtab.OpLIKE: " LIKE ?", vtab.OpGLOB: " GLOB ?"}

// rowsOfAnOpcode is what the planner is told that one opcode has in a corpus.
const rowsOfAnOpcode = 50_000

// The columns that follow the relation's own in the query of a stored plan.
const (
	moduleExtra  = iota
	placeExtra   // the row's position; for a row that stands for several, their opcode
	repeatsExtra // how many rows it stands for
	extraColumns
)

// planStored chooses the stored rows if they suit. IdxStr is then their query.
func (t *virtualTable) planStored(info *vtab.IndexInfo) bool {
	columns := t.relation.AllColumns()
	selected := make([]string, len(columns))
	for i, c := range columns {
		selected[i] = "NULL"
		if info.ColUsed>>i&1 != 0 {
			selected[i] = c.Name
		}
	}
	query := "SELECT " + strings.Join(selected, ", ") + ", module_id, "
	opcode := slices.IndexFunc(columns, func(c relation.Column) bool { return c.Type == relation.Opcode })
	if len(info.Constraints) == 0 && info.ColUsed&^(1|1<<opcode) == 0 {
		t.planCounts(info, query, opcode)
		return true
	}
	name := slices.IndexFunc(info.Constraints, func(c vtab.Constraint) bool {
		comparesName := c.Column == opcode || c.Column > 0 && columns[c.Column].OnlyWhere != ""
		return c.Usable && comparesName && nameComparisons[c.Op] != ""
	})
	if name < 0 {
		return false
	}
	constraint := &info.Constraints[name]
	compared := columns[constraint.Column]
	constraint.ArgIndex = 0
	info.EstimatedRows = rowsOfAnOpcode
	info.IdxStr = query + "position, 1 FROM " + t.storedName() + " WHERE " + compared.Name + nameComparisons[constraint.Op]
	if compared.OnlyWhere != "" {
		info.IdxStr += " AND " + compared.OnlyWhere
	}
	if module := equality(info, 0); module >= 0 {
		info.Constraints[module].ArgIndex = 1
		info.EstimatedRows = int64(t.relation.Typical / catalog.KeyValues)
		info.IdxStr += " AND module_id = ?"
	}
	info.EstimatedCost = float64(info.EstimatedRows * decodeCost)
	return true
}

// planCounts is for a question that reads only modules and opcodes, as a histogram does.
func (t *virtualTable) planCounts(info *vtab.IndexInfo, query string, opcode int) {
	info.IdxStr = query + "opcode, n FROM main." + t.source.layout.Name(catalog.OpcodeWayIn) + " ORDER BY opcode"
	info.OrderByConsumed = len(info.OrderBy) == 1 && info.OrderBy[0].Column == opcode
	if info.OrderByConsumed && info.OrderBy[0].Desc { // a GROUP BY takes its direction from the ORDER BY
		info.IdxStr += " DESC"
	}
}

func (t *virtualTable) storedName() string { return "main." + t.source.layout.Name(t.relation.Name) }

// storedCursor runs the query of a stored plan.
type storedCursor struct {
	*virtualTable
	query     string
	statement driver.Stmt
	rows      driver.Rows
	row       []driver.Value
	repeats   int64   // 0 at the end
	positions []int64 // of the rows that this one stands for, once a rowid is asked for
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
		if c.statement, err = c.source.conn.PrepareNested(query); err != nil {
			return err
		}
		c.query = query
	}
	if c.rows, err = sqlite.QueryPrepared(c.statement, args); err != nil {
		return err
	}
	c.row, c.repeats = make([]driver.Value, len(c.rows.Columns())), 0
	return c.Next()
}

func (c *storedCursor) extra(column int) driver.Value { return c.row[len(c.row)-extraColumns+column] }

func (c *storedCursor) Next() error {
	if c.repeats > 1 {
		c.repeats--
		return nil
	}
	c.repeats, c.positions = 0, c.positions[:0]
	err := c.rows.Next(c.row)
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		c.source.note(err)
		return err
	}
	c.repeats, _ = c.extra(repeatsExtra).(int64)
	return nil
}

func (c *storedCursor) Eof() bool { return c.repeats == 0 }

func (c *storedCursor) Column(column int) (vtab.Value, error) { return c.row[column], nil }

func (c *storedCursor) Rowid() (int64, error) {
	moduleID, _ := c.extra(moduleExtra).(int64)
	if position, single := c.extra(placeExtra).(int64); single {
		return rowid(moduleID, position), nil
	}
	if err := c.findPositions(moduleID); err != nil {
		c.source.note(err)
		return 0, err
	}
	return rowid(moduleID, c.positions[c.repeats-1]), nil
}

func (c *storedCursor) findPositions(moduleID int64) error {
	if len(c.positions) > 0 {
		return nil
	}
	query := "SELECT position FROM " + c.storedName() + " WHERE module_id = ? AND opcode = ?"
	err := c.source.conn.NestedValues(query, func(row []driver.Value) bool {
		position, _ := row[0].(int64)
		c.positions = append(c.positions, position)
		return true
	}, moduleID, c.extra(placeExtra))
	if err == nil && int64(len(c.positions)) < c.repeats {
		return fmt.Errorf("module %d has fewer stored instructions than %s counts", moduleID, catalog.OpcodeWayIn)
	}
	return err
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
	c.Cursor = &c.decoded
	if plan == fromStore {
		c.Cursor = &c.stored
	}
	return c.Cursor.Filter(plan, query, args)
}

func (c *eitherCursor) Close() error { return errors.Join(c.stored.Close(), c.decoded.Close()) }
