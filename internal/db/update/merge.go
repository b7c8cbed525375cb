package update

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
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
			return summary, fmt.Errorf("cannot merge %s into itself; name the result with --db", source.Path)
		}
		readers[i], err = store.OpenReader(ctx, source.Path, tables.Catalog, store.ReadOptions{Notify: options.Events.Notice})
		if err != nil {
			return summary, err
		}
		defer readers[i].Close()
		if err := readers[i].RequireComplete(); err != nil {
			return summary, err
		}
	}
	w, err := Options{Lean: options.Lean, Jobs: options.Jobs, Wait: options.Wait, Events: options.Events}.open(ctx, database, true)
	if err != nil {
		return summary, err
	}
	err = w.LoadModules()
	for i := 0; i < len(sources) && err == nil; i++ {
		m := merger{Options: options, writer: w, from: readers[i], summary: &summary}
		err = m.merge(ctx, sources[i].Label)
	}
	if err == nil {
		err = w.Finish()
	}
	if err != nil {
		return summary, errors.Join(err, w.Discard())
	}
	err = summary.addTotals(w)
	return summary, errors.Join(err, w.Close())
}

type merger struct {
	Options
	writer  *load.Writer
	from    *store.Reader
	summary *Summary
	hashes  map[int64]analysis.Hash // by the source's module id
}

func (m *merger) merge(ctx context.Context, label string) error {
	if err := m.copyModules(ctx); err != nil {
		return err
	}
	builds, err := m.from.Builds()
	if err != nil {
		return err
	}
	for _, build := range builds {
		if err := m.copyBuild(build, label); err != nil {
			return err
		}
	}
	return m.writer.Figures().Merge(m.from.Figures(), func(id int64) int64 { return m.writer.Has(m.hashes[id]) })
}

func (m *merger) copyBuild(build ledger.Build, prefix string) error {
	roots, err := m.from.Only(maybe.Of(build.Label)).Roots()
	if err != nil {
		return err
	}
	if prefix != "" {
		build.Label = path.Join(safetext.Valid(prefix), build.Label)
	}
	if err := m.writer.PutBuild(build); err != nil {
		return err
	}
	for _, root := range roots {
		if err := m.copyRoot(root, build.Label); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) copyModules(ctx context.Context) error {
	m.hashes = map[int64]analysis.Hash{}
	var missing []int64
	err := m.from.EachHash(func(id int64, hash analysis.Hash) error {
		m.hashes[id] = hash
		if m.writer.Has(hash) == 0 {
			missing = append(missing, id)
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.Sort(missing)
	done := 0
	preparation := scan.Scan[int64, *load.Prepared]{Jobs: m.Jobs, Work: m.writer.Prepare, Release: true}
	for module, err := range preparation.All(ctx, m.from.ModulesOf(missing)) {
		if err != nil {
			return err
		}
		hash := m.hashes[module.Key]
		if module.Err != nil {
			return fmt.Errorf("%s: module %x: %w", m.from.Path(), hash, module.Err)
		}
		if _, err := m.writer.AddModule(hash, module.Value); err != nil {
			return err
		}
		done++
		if m.Events.Progress != nil {
			m.Events.Progress(done, len(missing))
		}
	}
	return nil
}

func (m *merger) copyRoot(from ledger.Root, label string) error {
	to, prefix, err := m.writer.Adopt(m.from.Ledger, from, label)
	if err != nil {
		return err
	}
	if err := m.checkNamesakes(from, to); err != nil {
		return err
	}
	known, err := m.writer.Known(to, prefix)
	if err != nil {
		return err
	}
	return m.from.EachInput(from, "", func(within string, input ledger.Input) error {
		within = path.Join(prefix, within)
		old, exists := known[within]
		if !exists {
			return m.copyInput(to, prefix, within, input)
		}
		standing, err := m.overlapOf(old, input, prefix)
		switch {
		case err != nil || standing == addsNothing:
			return err
		case standing == same:
			m.summary.Unchanged++
			return nil
		case standing == conflicts:
			return m.conflict(to.Display(within))
		}
		if err := m.writer.DropInput(to, within, old); err != nil {
			return err
		}
		return m.copyInput(to, prefix, within, input)
	})
}

func (m *merger) copyInput(to ledger.Root, prefix, within string, input ledger.Input) error {
	if input.ID == 0 {
		return m.writer.AddInput(to, within, input)
	}
	files, err := m.from.Files(input)
	if err != nil {
		return err
	}
	variants, err := m.from.Variants(input)
	if err != nil {
		return err
	}
	from := input
	if input.ID, err = m.writer.BeginInput(to, within); err != nil {
		return err
	}
	err = m.from.EachRecord(from, func(r ledger.Record) error { return m.writer.AddRecord(to, input.ID, r) })
	if err != nil {
		return err
	}
	m.summary.Added++
	for _, f := range files {
		variant := variants[f.Path]
		f = m.adopted(f, prefix)
		if err := m.writer.AddVariant(to, input.ID, f.Path, variant); err != nil {
			return err
		}
		if f.ModuleID == 0 {
			m.summary.addUnreadable(m.Events, to.Display(f.Path), f.Error)
		}
		if err := m.writer.AddFile(to, input.ID, f); err != nil {
			return err
		}
	}
	return m.writer.AddInput(to, within, input)
}
