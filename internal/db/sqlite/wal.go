package sqlite

import (
	"context"
	"fmt"
	"time"
)

// Log is a writer's write-ahead log. With one, queries go on during an ingest, and a killed
// ingest leaves a readable file.
//
// A second connection copies commits from the log into the database while the writer goes on, which
// spares the writer most of its waiting for the disk. The writer's own checkpoint, when the log
// has grown to logPages, then finds little to do and lets the log start again.
type Log struct {
	wanted chan struct{}
	done   chan error
}

const logPages = 16384

// StartLog makes the connection write through a log.
func (c *Conn) StartLog(ctx context.Context) (*Log, error) {
	err := c.ExecAll("PRAGMA journal_mode = WAL", "PRAGMA synchronous = NORMAL", fmt.Sprint("PRAGMA wal_autocheckpoint = ", logPages))
	if err != nil {
		return nil, err
	}
	copier, err := Open(ctx, c.Path, Options{Mode: ReadWrite})
	if err != nil {
		return nil, err
	}
	l := &Log{make(chan struct{}, 1), make(chan error)}
	go func() {
		for range l.wanted {
			_ = copier.Exec("PRAGMA wal_checkpoint(PASSIVE)") // what it leaves stays in the log, for the writer's own
		}
		l.done <- copier.Close()
	}()
	return l, nil
}

// Checkpoint starts copying what is committed. It does nothing to a nil log.
func (l *Log) Checkpoint() {
	if l != nil && len(l.wanted) == 0 {
		l.wanted <- struct{}{}
	}
}

// Stop ends the copying. It does nothing to a nil log.
func (l *Log) Stop() error {
	if l == nil {
		return nil
	}
	close(l.wanted)
	return <-l.done
}

// LeaveLog makes the database a single file again. That fails at once while any reader is open,
// whatever the busy timeout, so it is tried for a while.
func (c *Conn) LeaveLog() error {
	const poll, patience = 20 * time.Millisecond, 2 * time.Second
	deadline := time.Now().Add(patience)
	for {
		err := c.Exec("PRAGMA journal_mode = DELETE")
		if !IsBusy(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(poll)
	}
}
