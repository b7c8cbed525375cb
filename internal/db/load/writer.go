package load

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/spvparse"
)

// Options says how to open a database for writing.
type Options struct {
	Use
	Create  bool
	Lean    *bool                 // nil keeps the database's mode
	Copies  *[]*relation.Relation // the decoded relations to store for other clients; nil keeps those that are
	Rebuild bool
	Jobs    int
	Wait    time.Duration
	Notify  func(string) // told of a rebuild before it starts, and of what Close could not tidy
}

// Writer is the one writer of a database. All that it does between two commits is atomic.
// Apart from [Writer.Prepare] and [Writer.Has], it is for one goroutine.
type Writer struct {
	*ledger.Editor

	conn    *sqlite.Conn
	lock    *sqlite.Lock
	log     *sqlite.Log
	layout  *catalog.Layout
	options Options
	isNew   bool // there was no file when it took the lock

	inserters  sqlite.Inserters
	relations  []*relation.Relation // stored and per module
	tables     []*sqlite.Inserter   // one for each of relations
	contents   *sqlite.Inserter
	modules    moduleIndex
	addedIDs   map[spvparse.ID]bool // to the lookup table; large modules mostly use the same ones
	lastCommit time.Time
}

// CommitEvery bounds the work that a crash loses. Tests shorten it.
var CommitEvery = time.Second

const (
	pageBytes = 8192
	cacheKiB  = 48 << 10
)

func cacheSize(kiB int) string { return fmt.Sprintf("PRAGMA cache_size = -%d", kiB) }

// Open opens a database, creating or rebuilding it as needed.
func Open(ctx context.Context, path string, c *catalog.Catalog, options Options) (*Writer, error) {
	if exists(path) || !options.Create { // a foreign file gets no lock beside it
		conn, _, err := c.OpenExisting(ctx, path, sqlite.Options{Mode: sqlite.ReadOnly})
		if err == nil {
			_ = conn.Close()
		} else if exists(path) || !options.Create { // else its maker has discarded it meanwhile
			return nil, err
		}
	}
	if options.Notify == nil {
		options.Notify = func(string) {}
	}
	lock, err := sqlite.AcquireLock(ctx, path, options.Wait)
	if err != nil {
		return nil, err
	}
	w := &Writer{lock: lock, options: options, isNew: !exists(path)}
	mode := sqlite.ReadWrite
	if options.Create {
		mode = sqlite.Create
	}
	w.conn, err = sqlite.Open(ctx, path, sqlite.Options{Mode: mode, Wait: options.Wait})
	if err != nil {
		return nil, errors.Join(err, lock.Release())
	}
	if err := w.start(ctx, c); err != nil {
		_ = w.Close()
		return nil, err
	}
	return w, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (w *Writer) start(ctx context.Context, c *catalog.Catalog) error {
	s, err := c.Identify(w.conn)
	if err != nil {
		return err
	}
	lean := s.Lean
	if w.options.Lean != nil {
		lean = *w.options.Lean
	}
	if s.Empty {
		if err := w.create(c, s, lean); err != nil {
			return err
		}
	}
	if err := w.tune(ctx); err != nil {
		return err
	}
	if !s.Empty && (s.Outdated || s.Lean != lean || w.options.Rebuild) {
		w.options.Notify(fmt.Sprintf("rebuilding %s from its stored modules", w.conn.Path))
		if err := w.rebuild(ctx, c, s, lean); err != nil {
			return err
		}
	}
	if err := w.begin(); err != nil {
		return err
	}
	if w.layout, err = c.ReadLayout(w.conn, lean); err != nil {
		return err
	}
	if w.options.Copies != nil {
		if err := c.SetCopies(w.conn, *w.options.Copies); err != nil {
			return err
		}
	}
	if err := w.prepareInserters(); err != nil {
		return err
	}
	home := ledger.Home(w.conn.Path, w.options.Purpose != Lasting)
	w.Editor, err = ledger.New(w.conn, home).Edit(&w.inserters)
	return err
}

func (w *Writer) create(c *catalog.Catalog, s catalog.State, lean bool) error {
	if err := w.conn.ExecAll(fmt.Sprint("PRAGMA page_size = ", pageBytes), "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	if err := catalog.Migrate(w.conn, s); err != nil {
		return err
	}
	if _, err := c.CreateDerived(w.conn, lean, w.options.Notify); err != nil {
		return err
	}
	return w.conn.Exec("COMMIT")
}

func (w *Writer) tune(ctx context.Context) (err error) {
	if w.options.Purpose == Lasting {
		w.log, err = w.conn.StartLog(ctx)
	} else {
		err = w.conn.ExecAll("PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF")
	}
	if err != nil {
		return err
	}
	return w.conn.Exec(cacheSize(cacheKiB))
}

func (w *Writer) prepareInserters() (err error) {
	w.inserters.Close()
	w.relations, w.tables = nil, nil
	w.addedIDs = map[spvparse.ID]bool{}
	if w.contents, err = w.inserters.New(w.conn, content.Table, 2); err != nil {
		return err
	}
	for _, r := range w.layout.Stored() {
		if !r.PerModule() || w.options.Purpose == NeedsOnly && !r.Hidden() {
			continue
		}
		table, err := w.inserters.New(w.conn, w.layout.Table(r), len(catalog.StoredColumns(r)))
		if err != nil {
			return err
		}
		w.relations = append(w.relations, r)
		w.tables = append(w.tables, table)
	}
	return nil
}

func (w *Writer) begin() error {
	w.lastCommit = time.Now()
	return w.conn.Exec("BEGIN IMMEDIATE")
}

// Commit makes the work so far durable and carries on.
func (w *Writer) Commit() error {
	if err := w.inserters.Flush(); err != nil {
		return err
	}
	if err := w.conn.Exec("COMMIT"); err != nil {
		return err
	}
	return w.begin()
}

// CommitIfDue commits when enough work has piled up.
func (w *Writer) CommitIfDue() error {
	if time.Since(w.lastCommit) < CommitEvery {
		return nil
	}
	defer w.log.Checkpoint()
	return w.Commit()
}

// Finish drops the modules that no file holds any more, refreshes what spans modules, records whether
// every ingest has finished, and commits.
func (w *Writer) Finish() error {
	if err := w.inserters.Flush(); err != nil {
		return err
	}
	if w.MayHaveOrphans() {
		if err := w.dropOrphans(); err != nil {
			return err
		}
	}
	if err := w.createScattered(); err != nil {
		return err
	}
	if w.options.Purpose != NeedsOnly {
		// The work is not interrupted, so that what has been read is not lost.
		if err := w.refresh(context.Background()); err != nil {
			return err
		}
	}
	if err := w.conn.Exec(`INSERT INTO _revisions (id) VALUES (lower(hex(randomblob(8))))`); err != nil {
		return err
	}
	if err := w.Settle(); err != nil {
		return err
	}
	return w.Commit()
}

func (w *Writer) createScattered() error {
	const sortKiB = 2 << 10 // a sort takes as much memory again as the cache may
	if err := w.conn.Exec(cacheSize(sortKiB)); err != nil {
		return err
	}
	if err := w.layout.CreateScattered(w.conn); err != nil {
		return err
	}
	return w.conn.Exec(cacheSize(cacheKiB))
}

// Close discards what is not committed and leaves the database as one file.
func (w *Writer) Close() error { return errors.Join(w.disconnect(), w.lock.Release()) }

// Discard is [Writer.Close] after work that failed and committed nothing. It removes a database that
// this writer made, before the lock lets another writer find it.
func (w *Writer) Discard() error {
	err := w.disconnect()
	if w.isNew {
		_ = os.Remove(fspath.Real(w.conn.Path)) // at worst an empty database stays
	}
	return errors.Join(err, w.lock.Release())
}

func (w *Writer) disconnect() error {
	w.inserters.Close()
	_ = w.conn.Exec("ROLLBACK") // an error may have ended the transaction already
	stopErr := w.log.Stop()
	if err := w.conn.LeaveLog(); err != nil {
		const notice = "%s could not be made a single file, so copy its -wal file with it, or ingest again: %v"
		w.options.Notify(fmt.Sprintf(notice, w.conn.Path, err))
	}
	return errors.Join(stopErr, w.conn.Close())
}
