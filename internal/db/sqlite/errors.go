package sqlite

import (
	"errors"
	"fmt"

	modernc "modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

type codedError interface {
	error
	Code() int
}

func resultCode(err error) int {
	if e, ok := errors.AsType[codedError](err); ok {
		return e.Code()
	}
	return sqlite3.SQLITE_OK
}

func primaryCode(err error) int { return resultCode(err) & 0xff }

// IsBusy reports whether another connection was in the way.
func IsBusy(err error) bool { return primaryCode(err) == sqlite3.SQLITE_BUSY }

// IsReadOnly reports whether a write was refused, by the guard or for the file's sake.
func IsReadOnly(err error) bool {
	return primaryCode(err) == sqlite3.SQLITE_READONLY || primaryCode(err) == sqlite3.SQLITE_AUTH
}

// NeedsRollback reports whether a writer was killed mid-commit, which a read-only connection cannot mend.
func NeedsRollback(err error) bool { return resultCode(err) == sqlite3.SQLITE_READONLY_ROLLBACK }

// IsMistake reports whether the fault lies in a statement, and not in the database.
func IsMistake(err error) bool {
	return primaryCode(err) == sqlite3.SQLITE_ERROR || primaryCode(err) == sqlite3.SQLITE_CONSTRAINT
}

var driverWording = pattern.Lazy(`^(SQL logic error: |constraint failed: )|\s\(\d+\)$`)

// Message returns SQLite's own words, if err is the driver's error and nothing more.
func Message(err error) (string, bool) {
	cause, ok := errors.AsType[*modernc.Error](err)
	if !ok || cause.Error() != err.Error() {
		return "", false
	}
	return driverWording().ReplaceAllString(err.Error(), ""), true
}

// explainedError is a SQLite error in the user's terms.
type explainedError struct {
	message string
	cause   error
}

func (e *explainedError) Error() string { return e.message }
func (e *explainedError) Unwrap() error { return e.cause }

// Explain is [Explain] for this database.
func (c *Conn) Explain(err error) error { return Explain(c.Path, err) }

// Explain words an error of SQLite for the user, and leaves any other as it is.
func Explain(path string, err error) error {
	if _, done := errors.AsType[*explainedError](err); done {
		return err
	}
	var cause string
	switch primaryCode(err) {
	case sqlite3.SQLITE_OK:
		return err
	case sqlite3.SQLITE_BUSY:
		cause = "the database is busy: another process is using it; try again when that has finished"
	case sqlite3.SQLITE_NOTADB:
		cause = "not a spvdb database: it is not a SQLite file"
	case sqlite3.SQLITE_FULL:
		cause = "the disk is full; what was stored is kept, so free some space and run the command again"
	case sqlite3.SQLITE_IOERR:
		cause = fmt.Sprintf("cannot read or write (is the disk full?): %v", err)
	case sqlite3.SQLITE_CORRUPT:
		cause = "the database is damaged; delete it and ingest again"
	default:
		cause = err.Error()
	}
	return &explainedError{path + ": " + cause, err}
}
