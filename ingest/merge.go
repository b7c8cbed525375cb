package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/base/setting"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/walk"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/schema"
)

// Source is a database to merge.
type Source struct {
	Path string
	// Label is given to its files, in front of any label that they have.
	Label string
}

// Merge adds the sources to a database, creating it if need be and storing shared modules once.
// It does all or nothing. The same label, root and path with different content is an error.
// Of the options, it uses Lean, Jobs, Wait and Events.
func Merge(ctx context.Context, database string, sources []Source, options Options) (summary Summary, err error) {
	readers := make([]*store.Reader, len(sources))
	for i, source := range sources {
		if fspath.Real(source.Path) == fspath.Real(database) {
			return summary, fmt.Errorf("cannot merge %s into itself; name the result with %s", source.Path, setting.Database)
		}
		if readers[i], err = store.OpenReader(ctx, source.Path, schema.Catalog(), store.ReadOptions{Notify: options.Events.Notice}); err != nil {
			return summary, err
		}
		defer readers[i].Close()
		if err := readers[i].RequireComplete(); err != nil {
			return summary, err
		}
	}
	_, absent := os.Stat(database)
	w, err := Options{Lean: options.Lean, Jobs: options.Jobs, Wait: options.Wait, Events: options.Events}.open(ctx, database, true)
	if err != nil {
		return summary, err
	}
	defer func() {
		if err = errors.Join(err, w.Close()); err != nil && absent != nil {
			_ = os.Remove(database) // it holds nothing
		}
	}()
	if err := w.LoadModules(); err != nil {
		return summary, err
	}
	for i, source := range sources {
		m := merger{Options: options, writer: w, from: readers[i], summary: &summary}
		if err := m.merge(ctx, source.Label); err != nil {
			return summary, err
		}
	}
	if err := w.Finish(); err != nil {
		return summary, err
	}
	return summary, summary.addTotals(w)
}

type merger struct {
	Options
	writer  *store.Writer
	from    *store.Reader
	summary *Summary
	hashes  map[int64]analysis.Hash // by the source's module id
}

func (m *merger) merge(ctx context.Context, label string) error {
	if err := m.copyModules(ctx); err != nil {
		return err
	}
	roots, err := m.from.Roots()
	for _, root := range roots {
		if err == nil {
			err = m.copyRoot(root, path.Join(label, root.Label))
		}
	}
	return err
}

type copiedModule struct {
	hash     analysis.Hash
	data     []byte
	prepared *store.Prepared
	err      error
}

func (m *merger) copyModules(ctx context.Context) error {
	m.hashes = map[int64]analysis.Hash{}
	if err := m.from.EachHash(func(id int64, hash analysis.Hash) error { m.hashes[id] = hash; return nil }); err != nil {
		return err
	}
	produce := func(_ context.Context, emit parallel.Emit[*copiedModule]) error {
		for done, id := range slices.Sorted(maps.Keys(m.hashes)) {
			if m.Events.Progress != nil {
				m.Events.Progress(done+1, len(m.hashes))
			}
			if m.writer.Has(m.hashes[id]) != 0 {
				continue
			}
			data, err := m.from.Content(id)
			if err == nil {
				err = emit(&copiedModule{hash: m.hashes[id], data: data}, len(data))
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	work := func(c *copiedModule) {
		var module *analysis.Unit
		if module, c.err = analysis.Open(c.data); c.err == nil {
			module.KnowHash(c.hash)
			c.prepared, c.err = m.writer.Prepare(module)
		}
	}
	return parallel.Run(ctx, m.Jobs, produce, work, func(c *copiedModule) error {
		if c.err != nil {
			return fmt.Errorf("%s: module %x: %w", m.from.Path(), c.hash, c.err)
		}
		_, err := m.writer.AddModule(c.hash, c.prepared)
		return err
	})
}

// copyRoot keeps the root's spelling, so that one relative root from many machines stays one root.
func (m *merger) copyRoot(from store.Root, label string) error {
	dir := m.writer.RootDir(from.Name)
	to, err := m.writer.ClaimRoot(label, dir, from.Name)
	if err != nil {
		return err
	}
	prefix, _ := fspath.Within(to.Dir, dir)
	scopes, err := m.from.Scopes(from)
	for _, s := range scopes {
		if s.Root, s.Path = to, path.Join(prefix, s.Path); err == nil {
			err = m.writer.AddScope(s)
		}
	}
	if err != nil {
		return err
	}
	known, err := walk.Load(m.writer.Locations, to, prefix)
	if err != nil {
		return err
	}
	return m.from.EachInput(from, "", func(within string, input store.Input) error {
		within = path.Join(prefix, within)
		switch old, exists := known[within]; {
		case exists && input.Digest == 0:
			return nil
		case exists && input.Digest == old.Digest:
			m.summary.Unchanged++
			return nil
		case exists && old.Digest != 0:
			return fmt.Errorf("%s has other content in %s than what is merged so far; tell the builds apart with labels, as in: spvdb merge NAME=%[2]s",
				path.Join(to.Name, within), m.from.Path())
		case exists:
			if err := m.writer.DropInput(to, within, old); err != nil {
				return err
			}
		}
		return m.copyInput(to, prefix, within, input)
	})
}

func (m *merger) copyInput(to store.Root, prefix, within string, input store.Input) error {
	if input.ID == 0 {
		return m.writer.AddInput(to, within, input)
	}
	files, err := m.from.Files(input.ID)
	input.ID = m.writer.NewInputID()
	m.summary.Added++
	for _, f := range files {
		if prefix != "" {
			f.Path = prefix + "/" + f.Path
		}
		if f.ModuleID != 0 {
			f.ModuleID = m.writer.Has(m.hashes[f.ModuleID])
		} else if m.summary.Unreadable++; m.Events.Unreadable != nil {
			m.Events.Unreadable(path.Join(to.Name, f.Path), f.Error)
		}
		if err == nil {
			err = m.writer.AddFile(to, input.ID, f)
		}
	}
	if err != nil {
		return err
	}
	return m.writer.AddInput(to, within, input)
}
