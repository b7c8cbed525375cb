package sqlite

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"reflect"
	"strings"
	"unsafe"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// rowsPerInsert is where larger statements stop paying.
const rowsPerInsert = 64

// Inserter adds rows to one table, many to a statement. Where it can, it binds through SQLite's own
// interface: an ingest has a hundred million values, and the driver's binding takes a quarter of the time.
type Inserter struct {
	conn      *Conn
	tls       *libc.TLS
	width     int
	pending   Block
	many, one statement
}

// statement is a prepared statement of the driver.
type statement struct {
	driver.Stmt
	handle uintptr // SQLite's, or 0 if the driver does not keep it where it used to
	bound  []cell  // what each parameter holds; all start as NULL
}

// handleField is private to the driver, so another version may lack it.
var handleField = "pstmt"

func prepare(c *Conn, sql string, parameters int) (statement, error) {
	prepared, err := c.raw.Prepare(sql)
	if err != nil {
		return statement{}, c.Explain(err)
	}
	return statement{prepared, privateHandle(prepared, handleField), make([]cell, parameters)}, nil
}

// privateHandle returns one of SQLite's handles from a field of the driver, or 0 if it is not there.
func privateHandle(holder io.Closer, field string) uintptr {
	fields := reflect.Indirect(reflect.ValueOf(holder))
	if fields.Kind() != reflect.Struct {
		return 0
	}
	handle := fields.FieldByName(field)
	if handle.Kind() != reflect.Uintptr {
		return 0
	}
	return uintptr(handle.Uint())
}

// NewInserter prepares to add rows of width columns.
func NewInserter(c *Conn, table string, width int) (*Inserter, error) {
	// OR ROLLBACK spares SQLite the journal that it would keep to undo half a statement.
	row := "(?" + strings.Repeat(",?", width-1) + ")"
	insert := fmt.Sprintf("INSERT OR ROLLBACK INTO %s VALUES %s", table, row)
	one, err := prepare(c, insert, width)
	if err != nil {
		return nil, err
	}
	many, err := prepare(c, insert+strings.Repeat(","+row, rowsPerInsert-1), width*rowsPerInsert)
	if err != nil {
		return nil, errors.Join(err, one.Close())
	}
	return &Inserter{conn: c, tls: libc.NewTLS(), width: width, many: many, one: one}, nil
}

// Add queues one row.
func (in *Inserter) Add(values ...driver.Value) error {
	for _, value := range values {
		in.pending.Append(value)
	}
	return in.insertIfFull()
}

// AddRows queues rows, with first in place of each one's first cell.
func (in *Inserter) AddRows(first int64, rows Block) error {
	for rows.Len() > 0 {
		queued := in.pending.Len()
		room := in.width*rowsPerInsert - queued
		in.pending.appendBlock(rows.Take(min(room, rows.Len())))
		for i := queued; i < in.pending.Len(); i += in.width {
			in.pending.cells[i] = cell{first, integerCell}
		}
		if err := in.insertIfFull(); err != nil {
			return err
		}
	}
	return nil
}

func (in *Inserter) insertIfFull() error {
	const mostBytes = 1 << 20
	switch {
	case len(in.pending.bytes) > mostBytes:
		return in.Flush()
	case in.pending.Len() < in.width*rowsPerInsert:
		return nil
	}
	rows := in.pending
	in.pending.Reset()
	return in.run(in.many, rows)
}

// Flush inserts the rows that are queued.
func (in *Inserter) Flush() error {
	rows := in.pending
	in.pending = Block{cells: rows.cells[:0]}
	for rows.Len() > 0 {
		if err := in.run(in.one, rows.Take(in.width)); err != nil {
			return err
		}
	}
	return nil
}

func (in *Inserter) run(s statement, rows Block) (err error) {
	if s.handle != 0 {
		err = in.bindAndStep(s, rows)
	} else {
		_, err = s.Stmt.(driver.StmtExecContext).ExecContext(context.Background(), numbered(rows.values()))
	}
	return in.conn.Explain(err)
}

func (in *Inserter) bindAndStep(s statement, rows Block) error {
	memory, err := libc.CString(unsafe.String(unsafe.SliceData(rows.bytes), len(rows.bytes))) // which copies them
	if err != nil {
		return err
	}
	defer libc.Xfree(in.tls, memory)
	const keptByCaller = 0 // SQLITE_STATIC: all text is bound again before the next step
	handle, at, code := s.handle, memory, int32(sqlite3.SQLITE_OK)
	for i := 0; i < len(rows.cells) && code == sqlite3.SQLITE_OK; i++ {
		c, parameter := rows.cells[i], int32(i+1)
		if c == s.bound[i] && c.kind < textCell { // as a third of them are
			continue
		}
		s.bound[i] = c
		switch c.kind {
		case nullCell:
			code = sqlite3.Xsqlite3_bind_null(in.tls, handle, parameter)
		case integerCell:
			code = sqlite3.Xsqlite3_bind_int64(in.tls, handle, parameter, c.bits)
		case realCell:
			code = sqlite3.Xsqlite3_bind_double(in.tls, handle, parameter, math.Float64frombits(uint64(c.bits)))
		case textCell:
			code = sqlite3.Xsqlite3_bind_text64(in.tls, handle, parameter, at, uint64(c.bits), keptByCaller, sqlite3.SQLITE_UTF8)
			at += uintptr(c.bits)
		case blobCell:
			code = sqlite3.Xsqlite3_bind_blob64(in.tls, handle, parameter, at, uint64(c.bits), keptByCaller)
			at += uintptr(c.bits)
		}
	}
	if code == sqlite3.SQLITE_OK {
		sqlite3.Xsqlite3_step(in.tls, handle)
		code = sqlite3.Xsqlite3_reset(in.tls, handle) // which repeats the step's error
	}
	if code == sqlite3.SQLITE_OK {
		return nil
	}
	message := sqlite3.Xsqlite3_errmsg(in.tls, sqlite3.Xsqlite3_db_handle(in.tls, handle))
	return &insertError{int(code), libc.GoString(message)}
}

// insertError has the Code method of the driver's errors.
type insertError struct {
	code    int
	message string
}

func (e *insertError) Error() string { return e.message }
func (e *insertError) Code() int     { return e.code }

// Close drops the rows that are queued.
func (in *Inserter) Close() {
	in.tls.Close()
	// Closing a statement only reports its last error again.
	_ = in.one.Close()
	_ = in.many.Close()
}

// Inserters are flushed and closed together.
type Inserters []*Inserter

// New adds an inserter.
func (all *Inserters) New(c *Conn, table string, width int) (*Inserter, error) {
	in, err := NewInserter(c, table, width)
	if err == nil {
		*all = append(*all, in)
	}
	return in, err
}

// Flush flushes each.
func (all *Inserters) Flush() error {
	for _, in := range *all {
		if err := in.Flush(); err != nil {
			return err
		}
	}
	return nil
}

// Close closes each, and leaves none.
func (all *Inserters) Close() {
	for _, in := range *all {
		in.Close()
	}
	*all = nil
}

// Fill inserts rows of width columns.
func Fill(c *Conn, table string, width int, rows iter.Seq[[]driver.Value]) error {
	in, err := NewInserter(c, table, width)
	if err != nil {
		return err
	}
	defer in.Close()
	for row := range rows {
		if len(row) != width {
			return fmt.Errorf("a row of %s has %d values, not %d", table, len(row), width)
		}
		if err := in.Add(row...); err != nil {
			return err
		}
	}
	return in.Flush()
}
