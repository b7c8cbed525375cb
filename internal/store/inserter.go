package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
)

// rowsPerInsert is where larger statements stop paying.
const rowsPerInsert = 64

// inserter adds rows to one table, many to a statement. It goes straight to the driver:
// database/sql would copy and convert each of an ingest's hundred million values.
type inserter struct {
	width     int
	pending   []driver.NamedValue
	filled    int
	many, one driver.Stmt
}

func newInserter(c *conn, table string, width int) (in *inserter, err error) {
	in = &inserter{width: width, pending: make([]driver.NamedValue, width*rowsPerInsert)}
	for i := range in.pending {
		in.pending[i].Ordinal = i + 1
	}
	// OR ROLLBACK spares SQLite the journal that it would keep to undo half a statement.
	row := "(?" + strings.Repeat(",?", width-1) + ")"
	insert := fmt.Sprintf("INSERT OR ROLLBACK INTO %s VALUES %s", table, row)
	if in.one, err = c.raw.Prepare(insert); err != nil {
		return nil, err
	}
	if in.many, err = c.raw.Prepare(insert + strings.Repeat(","+row, rowsPerInsert-1)); err != nil {
		return nil, errors.Join(err, in.one.Close())
	}
	return in, nil
}

// add queues a row made of first and rest.
func (in *inserter) add(first driver.Value, rest ...driver.Value) error {
	row := in.pending[in.filled:][:in.width]
	row[0].Value = first
	for i, value := range rest {
		row[i+1].Value = value
	}
	if in.filled += in.width; in.filled < len(in.pending) {
		return nil
	}
	in.filled = 0
	return run(in.many, in.pending)
}

func (in *inserter) flush() error {
	filled := in.filled
	in.filled = 0
	for start := 0; start < filled; start += in.width {
		for i := range in.width { // the first row's slots carry the ordinals that one row needs
			in.pending[i].Value = in.pending[start+i].Value
		}
		if err := run(in.one, in.pending[:in.width]); err != nil {
			return err
		}
	}
	return nil
}

func run(statement driver.Stmt, args []driver.NamedValue) error {
	_, err := statement.(driver.StmtExecContext).ExecContext(context.Background(), args)
	return err
}

func (in *inserter) close() error { return errors.Join(in.one.Close(), in.many.Close()) }
