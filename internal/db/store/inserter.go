package store

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// rowsPerInsert is where larger statements stop paying.
const rowsPerInsert = 64

// inserter adds rows to one table, many to a statement. It binds through SQLite's own interface:
// an ingest has a hundred million values, and the driver's binding took a quarter of the writer's time.
type inserter struct {
	tls       *libc.TLS
	width     int
	pending   block
	many, one statement
}

// statement is a prepared statement of the driver, and SQLite's handle for it.
type statement struct {
	driver.Stmt
	handle uintptr
}

func prepare(c *conn, sql string) (statement, error) {
	prepared, err := c.raw.Prepare(sql)
	if err != nil {
		return statement{}, err
	}
	handle := reflect.Indirect(reflect.ValueOf(prepared)).FieldByName("pstmt")
	if handle.Kind() != reflect.Uintptr || handle.IsZero() {
		return statement{}, errors.Join(errors.New("spvdb was built with a version of modernc.org/sqlite that it does not know"), prepared.Close())
	}
	return statement{prepared, uintptr(handle.Uint())}, nil
}

func newInserter(c *conn, table string, width int) (in *inserter, err error) {
	in = &inserter{width: width}
	// OR ROLLBACK spares SQLite the journal that it would keep to undo half a statement.
	row := "(?" + strings.Repeat(",?", width-1) + ")"
	insert := fmt.Sprintf("INSERT OR ROLLBACK INTO %s VALUES %s", table, row)
	if in.one, err = prepare(c, insert); err != nil {
		return nil, err
	}
	if in.many, err = prepare(c, insert+strings.Repeat(","+row, rowsPerInsert-1)); err != nil {
		return nil, errors.Join(err, in.one.Close())
	}
	in.tls = libc.NewTLS()
	return in, nil
}

// add queues one row.
func (in *inserter) add(values ...driver.Value) error {
	for _, value := range values {
		in.pending.append(value)
	}
	return in.insertIfFull()
}

// addRows queues rows that lack only their first column.
func (in *inserter) addRows(first int64, rows block) error {
	for len(rows.cells) > 0 {
		row := rows.take(in.width - 1)
		in.pending.cells = append(append(in.pending.cells, cell{first, integerCell}), row.cells...)
		in.pending.bytes = append(in.pending.bytes, row.bytes...)
		if err := in.insertIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (in *inserter) insertIfFull() error {
	const mostBytes = 1 << 20
	switch {
	case len(in.pending.bytes) > mostBytes:
		return in.flush()
	case len(in.pending.cells) < in.width*rowsPerInsert:
		return nil
	}
	rows := in.pending
	in.pending = block{rows.cells[:0], rows.bytes[:0]}
	return in.run(in.many, rows)
}

func (in *inserter) flush() (err error) {
	rows := in.pending
	in.pending = block{cells: rows.cells[:0]}
	for len(rows.cells) > 0 && err == nil {
		err = in.run(in.one, rows.take(in.width))
	}
	return err
}

func (in *inserter) run(s statement, rows block) error {
	memory, err := libc.CString(string(rows.bytes))
	if err != nil {
		return err
	}
	defer libc.Xfree(in.tls, memory)
	const keptByCaller = 0 // SQLITE_STATIC: every parameter is bound again before the next step
	at, code := memory, int32(sqlite3.SQLITE_OK)
	for i := 0; i < len(rows.cells) && code == sqlite3.SQLITE_OK; i++ {
		switch c, parameter := rows.cells[i], int32(i+1); c.kind {
		case nullCell:
			code = sqlite3.Xsqlite3_bind_null(in.tls, s.handle, parameter)
		case integerCell:
			code = sqlite3.Xsqlite3_bind_int64(in.tls, s.handle, parameter, c.bits)
		case realCell:
			code = sqlite3.Xsqlite3_bind_double(in.tls, s.handle, parameter, math.Float64frombits(uint64(c.bits)))
		case textCell:
			code, at = sqlite3.Xsqlite3_bind_text64(in.tls, s.handle, parameter, at, uint64(c.bits), keptByCaller, sqlite3.SQLITE_UTF8), at+uintptr(c.bits)
		case blobCell:
			code, at = sqlite3.Xsqlite3_bind_blob64(in.tls, s.handle, parameter, at, uint64(c.bits), keptByCaller), at+uintptr(c.bits)
		}
	}
	if code == sqlite3.SQLITE_OK {
		sqlite3.Xsqlite3_step(in.tls, s.handle)
		code = sqlite3.Xsqlite3_reset(in.tls, s.handle) // which repeats the step's error
	}
	if code != sqlite3.SQLITE_OK {
		return &insertError{int(code), libc.GoString(sqlite3.Xsqlite3_errmsg(in.tls, sqlite3.Xsqlite3_db_handle(in.tls, s.handle)))}
	}
	return nil
}

// insertError has the Code method of the driver's errors.
type insertError struct {
	code    int
	message string
}

func (e *insertError) Error() string { return e.message }
func (e *insertError) Code() int     { return e.code }

func (in *inserter) close() error {
	in.tls.Close()
	return errors.Join(in.one.Close(), in.many.Close())
}
