package sqlite

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

const lockSuffix = "-lock"

// Lock keeps other writers out between one writer's transactions too. It is SQLite's own
// lock on an empty file beside the database, so it is portable and ends with the process.
type Lock struct {
	conn *Conn
	path string
}

// AcquireLock waits for the lock of a database, which need not exist.
func AcquireLock(ctx context.Context, database string, wait time.Duration) (*Lock, error) {
	const poll = 20 * time.Millisecond
	for deadline := time.Now().Add(wait); ; time.Sleep(poll) {
		lock, err := tryLock(ctx, fspath.Real(database)+lockSuffix)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot write %s: %w", database, err)
		case lock != nil:
			return lock, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case time.Now().After(deadline):
			return nil, fmt.Errorf("%s: the database is busy: another spvdb is writing it, and has not finished in %v", database, wait)
		}
	}
}

// tryLock returns nil when another process holds the lock.
func tryLock(ctx context.Context, path string) (*Lock, error) {
	before, statErr := os.Stat(path)
	if errors.Is(statErr, os.ErrNotExist) {
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			return nil, err
		}
		before, statErr = os.Stat(path)
	}
	c, err := Open(ctx, path, Options{Mode: Create})
	if err != nil {
		return nil, err
	}
	err = c.ExecAll("PRAGMA journal_mode = OFF", "BEGIN EXCLUSIVE")
	// The last holder removes the file, so a lock counts only if it is on the file that is there now.
	after, afterErr := os.Stat(path)
	same := statErr == nil && afterErr == nil && os.SameFile(before, after)
	if err == nil && same {
		return &Lock{c, path}, nil
	}
	if IsBusy(err) || !same {
		err = nil
	}
	return nil, errors.Join(err, c.Close())
}

// Release lets the next writer in.
func (l *Lock) Release() error {
	stillOpen := os.Remove(l.path) != nil // Windows removes only what is closed
	err := l.conn.Close()
	if stillOpen {
		_ = os.Remove(l.path) // fails only when the next writer has it open
	}
	return err
}
