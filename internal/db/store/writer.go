package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"modernc.org/sqlite"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// WriteOptions says how to open a database for writing.
type WriteOptions struct {
	Create  bool
	Lean    *bool // nil keeps the database's mode
	Rebuild bool
	Purpose Purpose
	Jobs    int
	Wait    time.Duration
	Notify  func(string) // told of a rebuild before it starts, and of what Close could not tidy
}

// Purpose is what a database is written for.
type Purpose int

// The purposes.
const (
	Lasting Purpose = iota
	// Temporary gives up durability, and makes roots relative to the working directory.
	Temporary
	// NeedsOnly is Temporary, and fills only files and what an audit reads of each module.
	NeedsOnly
)

// Writer is the one writer of a database. All that it does between two commits is atomic.
// Apart from [Writer.Prepare] and [Writer.Has], it is for one goroutine.
type Writer struct {
	*conn
	Locations
	catalog *Catalog
	options WriteOptions
	lock    *writeLock
	lean    bool

	checkpoints *checkpointer

	inserters  []*inserter
	relations  []*relation.Relation // stored and per module
	tables     []*inserter          // one for each of relations
	contents   *inserter
	inputs     *inserter
	files      *inserter
	modules    moduleIndex
	lastInput  int64
	lastCommit time.Time
	orphans    bool // a file row has gone, so its module may have no other
}

// CommitEvery bounds the work that a crash loses. Tests shorten it.
var CommitEvery = time.Second

const (
	pageBytes = 8192
	cacheKiB  = 48 << 10
)

func cacheSize(kiB int) string { return fmt.Sprintf("PRAGMA cache_size = -%d", kiB) }

// OpenWriter opens a database, creating or rebuilding it as needed.
func OpenWriter(ctx context.Context, path string, catalog *Catalog, options WriteOptions) (*Writer, error) {
	if _, err := os.Stat(path); err == nil || !options.Create {
		c, _, err := openExisting(ctx, path, "ro", catalog, &sqlite.Driver{}) // a foreign file gets no lock beside it
		if err != nil {
			return nil, err
		}
		_ = c.close()
	}
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	lock, err := acquireLock(ctx, fspath.Real(path), options.Wait)
	if err != nil {
		return nil, err
	}
	c, err := connect(ctx, path, "rwc", options.Wait, &sqlite.Driver{})
	if err != nil {
		return nil, errors.Join(err, lock.release())
	}
	w := &Writer{conn: c, Locations: newLocations(c, options.Purpose != Lasting), catalog: catalog, options: options, lock: lock}
	if err := w.start(ctx); err != nil {
		_ = w.Close()
		return nil, err
	}
	return w, nil
}

func (w *Writer) start(ctx context.Context) error {
	s, err := w.identify(w.catalog)
	if err != nil {
		return err
	}
	if w.lean = s.lean; w.options.Lean != nil {
		w.lean = *w.options.Lean
	}
	if s.empty {
		if err := w.create(); err != nil {
			return err
		}
	}
	// With a write-ahead log, queries go on during an ingest and a killed one leaves a readable file.
	journal, synchronous := "WAL", "NORMAL"
	if w.options.Purpose != Lasting {
		journal, synchronous = "OFF", "OFF"
	}
	err = w.execAll("PRAGMA journal_mode = "+journal, "PRAGMA synchronous = "+synchronous,
		cacheSize(cacheKiB), fmt.Sprintf("PRAGMA wal_autocheckpoint = %d", logPages))
	if err == nil && w.options.Purpose == Lasting {
		w.checkpoints, err = startCheckpointer(ctx, w.path)
	}
	if err != nil {
		return err
	}
	if !s.empty && (s.outdated || s.lean != w.lean || w.options.Rebuild) {
		w.options.Notify(fmt.Sprintf("rebuilding %s from its stored modules", w.path))
		if err := w.rebuild(ctx, w.lean && !s.lean); err != nil {
			return err
		}
	}
	if err := w.begin(); err != nil {
		return err
	}
	if w.lastInput, err = get[int64](w.conn, `SELECT coalesce(max(input_id), 0) FROM _files`); err != nil {
		return err
	}
	return w.prepareInserters()
}

func (w *Writer) create() error {
	if err := w.execAll(fmt.Sprintf("PRAGMA page_size = %d", pageBytes), "BEGIN IMMEDIATE", fmt.Sprintf("PRAGMA application_id = %d", applicationID)); err != nil {
		return err
	}
	if err := w.execAll(baseTables...); err != nil {
		return err
	}
	if err := w.createDerived(); err != nil {
		return err
	}
	return w.exec("COMMIT")
}

func (w *Writer) prepareInserters() (err error) {
	if err := w.closeInserters(); err != nil {
		return err
	}
	prepare := func(table string, width int) (in *inserter) {
		if err == nil {
			if in, err = newInserter(w.conn, table, width); err == nil {
				w.inserters = append(w.inserters, in)
			}
		}
		return in
	}
	w.contents, w.inputs, w.files = prepare("_content", 2), prepare("_inputs", 5), prepare("_files", 7)
	w.relations, w.tables = nil, nil
	for _, r := range w.catalog.stored(w.lean) {
		if r.PerModule() && (r.Hidden() || w.options.Purpose != NeedsOnly) {
			w.relations, w.tables = append(w.relations, r), append(w.tables, prepare(tableName(r), len(storedColumns(r))))
		}
	}
	return explain(w.path, err)
}

func (w *Writer) closeInserters() (err error) {
	for _, in := range w.inserters {
		err = errors.Join(err, in.close())
	}
	w.inserters = nil
	return err
}

func (w *Writer) begin() error {
	w.lastCommit = time.Now()
	return w.exec("BEGIN IMMEDIATE")
}

func (w *Writer) flush() error {
	for _, in := range w.inserters {
		if err := in.flush(); err != nil {
			return explain(w.path, err)
		}
	}
	return nil
}

// Commit makes the work so far durable and carries on.
func (w *Writer) Commit() error {
	if err := w.flush(); err != nil {
		return err
	}
	if err := w.exec("COMMIT"); err != nil {
		return err
	}
	return w.begin()
}

// CommitIfDue commits when enough work has piled up.
func (w *Writer) CommitIfDue() error {
	if time.Since(w.lastCommit) < CommitEvery {
		return nil
	}
	defer w.checkpoints.poke()
	return w.Commit()
}

// Finish drops the modules that no file holds any more, records whether every ingest has
// finished, and commits.
func (w *Writer) Finish() error {
	if err := w.flush(); err != nil {
		return err
	}
	if w.orphans {
		if err := w.dropOrphans(); err != nil {
			return err
		}
	}
	if err := w.createScattered(); err != nil {
		return err
	}
	if err := w.exec(`UPDATE meta SET complete = NOT EXISTS (SELECT 1 FROM _scopes WHERE unfinished)`); err != nil {
		return err
	}
	return w.Commit()
}

// Close discards what is not committed and leaves the database as one file.
func (w *Writer) Close() error {
	_ = w.closeInserters() // reports the last statement's error again
	_ = w.exec("ROLLBACK") // an error may have ended the transaction already
	stopErr := w.checkpoints.stop()
	// Leaving WAL fails at once while any reader is open, whatever the busy timeout.
	const poll, patience = 20 * time.Millisecond, 2 * time.Second
	err := w.exec("PRAGMA journal_mode = DELETE")
	for deadline := time.Now().Add(patience); isBusy(err) && time.Now().Before(deadline); time.Sleep(poll) {
		err = w.exec("PRAGMA journal_mode = DELETE")
	}
	if err != nil {
		w.options.Notify(fmt.Sprintf("%s could not be made a single file, so copy its -wal file with it, or ingest again: %v", w.path, err))
	}
	return errors.Join(stopErr, w.close(), w.lock.release())
}
