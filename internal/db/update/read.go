package update

import (
	"cmp"
	"context"
	"errors"

	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/input/recorded"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/input/walk"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// item is one thing found in a changed file, on its way through the scan to the writer.
type item struct {
	container.Found // without its Data, which the scan holds
	change          *change
	last            bool // of its file
	record          recorded.Record
	unpacked        []byte // a recorded module, whose bytes its pipelines need
}

// scanned is an item with its module's rows, unless the module is stored already.
type scanned = scan.Result[*item, *load.Prepared]

func (r *run) readChanged(ctx context.Context) error {
	for _, s := range r.scopes {
		if err := r.inherit(s); err != nil {
			return err
		}
	}
	if r.toRead == 0 {
		return nil
	}
	if err := r.writer.LoadModules(); err != nil {
		return err
	}
	preparation := scan.Scan[*item, *load.Prepared]{
		Jobs:    r.Jobs,
		Work:    r.writer.Prepare,
		Release: true,
		Limits:  new(r.Limits.reflection()),
		Known:   func(hash analysis.Hash) bool { return r.writer.Has(hash) != 0 },
	}
	recorder := &recorder{run: r}
	err := preparation.Run(ctx, r.readAll, recorder.record)
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return errors.Join(err, r.writer.Commit()) // an interrupt comes between two items, so the work so far is whole
	}
	return err
}

func (r *run) readAll(emit func(scan.Item[*item]) error) error {
	for _, s := range r.scopes {
		for c := range s.eachChange() {
			if err := c.read(emit); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *change) read(emit func(scan.Item[*item]) error) error {
	var held scan.Item[*item] // until it is known whether another follows
	err := walk.Read(c.scope.Root.Dir, c.Entry, c.scope.Settings, func(found container.Found) (err error) {
		if held.Key != nil {
			err = emit(held)
		}
		held = c.itemOf(found)
		return err
	})
	if err != nil {
		return err
	}
	held.Key.last = true
	return emit(held)
}

// recorder writes the items of one file after another.
type recorder struct {
	*run
	done int

	current *change
	input   ledger.Input
	digest  walk.Digest
	rows    map[string]ledger.File // by member, for links to find
	begun   bool                   // the input has a provisional record
}

func (r *recorder) record(result scanned) error {
	it := result.Key
	if err := r.begin(it.change); err != nil {
		return err
	}
	if err := r.add(result); err != nil {
		return err
	}
	if it.last {
		if err := r.end(); err != nil {
			return err
		}
	}
	return r.writer.CommitIfDue()
}

func (r *recorder) add(result scanned) error {
	it := result.Key
	switch {
	case it.Skipped != "":
		r.input.Skipped++
		r.skip(it.change.scope, it.change.Path+it.Member, it.Skipped)
		return nil
	case it.Record != nil:
		return r.addRecord(it)
	}
	return r.addRow(result)
}

func (r *recorder) begin(c *change) error {
	if r.current == c {
		return nil
	}
	*r = recorder{run: r.run, done: r.done, current: c, input: ledger.Input{Stamp: c.Stamp}}
	if !c.known {
		return nil
	}
	return r.writer.DropInput(c.scope.Root, c.Path, c.old)
}

// identify gives the input an id before its first row.
func (r *recorder) identify(it *item) (err error) {
	if r.input.ID != 0 {
		return nil
	}
	if r.input.ID, err = r.writer.BeginInput(it.change.scope.Root, it.change.Path); err != nil || it.last {
		return err
	}
	// A commit may come in the middle of an archive. With no stamp, a rerun replaces these rows.
	r.begun, r.rows = true, map[string]ledger.File{}
	return r.writer.AddInput(it.change.scope.Root, it.change.Path, ledger.Input{ID: r.input.ID})
}

func (r *recorder) addRow(result scanned) error {
	it, root := result.Key, r.current.scope.Root
	if err := r.identify(it); err != nil {
		return err
	}
	r.digest.Add(it.Found, result.Hash)
	row, err := r.contentOf(result)
	if err != nil {
		return err
	}
	row.Path, row.Container = it.change.Path+it.Member, it.Container
	if r.begun && it.Linkable() {
		r.rows[it.Member] = row
	}
	if row.Error != "" {
		r.input.Stamp = 0 // try it again next time: a permission or a limit may have changed
		r.summary.addUnreadable(r.Events, root.Display(row.Path), row.Error)
	}
	if err := r.writer.AddVariant(root, r.input.ID, row.Path, it.Variant); err != nil {
		return err
	}
	return r.writer.AddFile(root, r.input.ID, row)
}

// contentOf returns a row with its module, which it stores, or its error.
func (r *recorder) contentOf(result scanned) (ledger.File, error) {
	it := result.Key
	if failure := cmp.Or(it.Err, result.Err); failure != nil {
		return ledger.File{Error: failure.Error()}, nil //nolint:nilerr // the row holds the error
	}
	if it.SameAs != "" {
		return r.rows[it.SameAs], nil
	}
	id, err := r.writer.AddModule(result.Hash, result.Value)
	if err == nil && it.unpacked != nil {
		err = r.writer.KeepBytes(id, it.unpacked)
	}
	return ledger.File{ModuleID: id}, err
}

func (r *recorder) end() error {
	c := r.current
	r.input.Digest = r.digest.Sum()
	switch {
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
	r.done++
	if r.Events.Progress != nil {
		r.Events.Progress(r.done, r.toRead)
	}
	if r.begun {
		return r.writer.UpdateInput(c.scope.Root, c.Path, r.input)
	}
	return r.writer.AddInput(c.scope.Root, c.Path, r.input)
}
