package ingest

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"

	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/walk"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// item is one thing found in a changed file, on its way through the workers to the writer.
type item struct {
	container.Found
	change *change
	last   bool // of its file

	hash     analysis.Hash
	prepared *store.Prepared // nil for a module that is stored already
}

// analyses lets copies of a module share one analysis while the first is on its way to the writer.
type analyses struct {
	sync.Mutex
	byHash map[analysis.Hash]func() (*store.Prepared, error)
}

func (a *analyses) once(hash analysis.Hash, analyse func() (*store.Prepared, error)) (*store.Prepared, error) {
	a.Lock()
	if a.byHash[hash] == nil {
		a.byHash[hash] = sync.OnceValues(analyse)
	}
	analyse = a.byHash[hash]
	a.Unlock()
	return analyse()
}

func (a *analyses) forget(hash analysis.Hash) {
	a.Lock()
	defer a.Unlock()
	delete(a.byHash, hash)
}

func (r *run) readChanged(ctx context.Context) error {
	if r.toRead == 0 {
		return nil
	}
	if err := r.writer.LoadModules(); err != nil {
		return err
	}
	limits, recorder := r.Limits.reflection(), recorder{run: r}
	pending := &analyses{byHash: map[analysis.Hash]func() (*store.Prepared, error){}}
	err := parallel.Run(ctx, r.Jobs, r.produce, func(it *item) { r.analyse(it, limits, pending) }, func(it *item) error {
		defer pending.forget(it.hash)
		return recorder.record(it)
	})
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return errors.Join(err, r.writer.Commit()) // an interrupt comes between two items, so the work so far is whole
	}
	return err
}

func (r *run) produce(_ context.Context, emit parallel.Emit[*item]) error {
	for _, s := range r.scopes {
		for c := range s.eachChange() {
			if err := c.read(emit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *change) read(emit parallel.Emit[*item]) error {
	var held *item // until it is known whether another follows
	err := walk.Read(c.scope.root, c.Entry, c.scope.settings, func(found container.Found) (err error) {
		if held != nil {
			err = emit(held, len(held.Data))
		}
		held = &item{Found: found, change: c}
		return err
	})
	if err != nil {
		return err
	}
	held.last = true
	return emit(held, len(held.Data))
}

func (r *run) analyse(it *item, limits reflect.Limits, pending *analyses) {
	data := it.Data
	if it.hash, it.Data = sha256.Sum256(data), nil; data == nil || r.writer.Has(it.hash) != 0 {
		return
	}
	it.prepared, it.Err = pending.once(it.hash, func() (*store.Prepared, error) {
		m, err := analysis.Accept(data, limits)
		if err != nil {
			return nil, container.Diagnose(data, err)
		}
		m.KnowHash(it.hash)
		return r.writer.Prepare(m)
	})
}

// recorder writes the items of one file after another.
type recorder struct {
	*run
	done int

	current *change
	input   store.Input
	digest  walk.Digest
	rows    map[string]store.File // by member, for links to find
	begun   bool                  // the input has a provisional record
}

func (r *recorder) record(it *item) error {
	if c := it.change; r.current != c {
		*r = recorder{run: r.run, done: r.done, current: c, input: store.Input{Stamp: c.Stamp}}
		if c.known {
			if err := r.writer.DropInput(c.scope.root, c.Path, c.old); err != nil {
				return err
			}
		}
	}
	if it.Skipped != "" {
		r.skip(r.current.scope, r.current.Path+it.Member, it.Skipped)
	} else if err := r.addRow(it); err != nil {
		return err
	}
	if it.last {
		if err := r.end(); err != nil {
			return err
		}
	}
	return r.writer.CommitIfDue()
}

func (r *recorder) addRow(it *item) (err error) {
	c := r.current
	if r.input.ID == 0 {
		r.input.ID = r.writer.NewInputID()
		// A commit may come in the middle of an archive. With no stamp, a rerun replaces these rows.
		if r.begun = !it.last; r.begun {
			r.rows, err = map[string]store.File{}, r.writer.AddInput(c.scope.root, c.Path, store.Input{ID: r.input.ID})
		}
	}
	r.digest.Add(it.Found, it.hash)
	row := r.rows[it.SameAs]
	switch {
	case err != nil:
	case it.Err != nil:
		row = store.File{Error: it.Err.Error()}
	case it.SameAs == "":
		row.ModuleID, err = r.writer.AddModule(it.hash, it.prepared)
	}
	if err != nil {
		return err
	}
	if row.Path, row.Container = c.Path+it.Member, it.Container; r.begun {
		r.rows[it.Member] = row
	}
	if row.Error != "" {
		r.input.Stamp = 0 // try it again next time: a permission or a limit may have changed
		if r.summary.Unreadable++; r.Events.Unreadable != nil {
			r.Events.Unreadable(c.scope.display(row.Path), row.Error)
		}
	}
	return r.writer.AddFile(c.scope.root, r.input.ID, row)
}

func (r *recorder) end() error {
	c := r.current
	switch r.input.Digest = r.digest.Sum(); {
	case r.input.Digest == 0 && c.old.Digest == 0:
	case r.input.Digest == c.old.Digest:
		r.summary.Unchanged++
	case c.old.Digest == 0:
		r.summary.Added++
	case r.input.Digest == 0:
		r.summary.Removed++
	default:
		r.summary.Changed++
	}
	if r.done++; r.Events.Progress != nil {
		r.Events.Progress(r.done, r.toRead)
	}
	if r.begun {
		return r.writer.UpdateInput(c.scope.root, c.Path, r.input)
	}
	return r.writer.AddInput(c.scope.root, c.Path, r.input)
}
