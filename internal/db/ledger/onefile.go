package ledger

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// CheckFiles is [Ledger.CheckFresh] for some rows of files alone. With history, they may differ
// from the disk where another build has read what is there now.
func (l *Ledger) CheckFiles(ctx context.Context, files []provenance.File, history bool) (notices []string, err error) {
	all, err := l.snapshots(nil)
	if err != nil {
		return nil, err
	}
	var absent []*snapshot
	for _, s := range all {
		var others witnesses
		if history {
			others = slices.DeleteFunc(slices.Clone(all), func(other *snapshot) bool { return other.root.Label == s.root.Label })
		}
		for _, f := range files {
			if f.Label != safetext.Valid(s.root.Label) || f.Root != safetext.Valid(s.root.Name) {
				continue
			}
			if err := s.checkFile(ctx, f.Path, all, others); err != nil {
				return nil, err
			}
			if !s.present && !slices.Contains(absent, s) {
				absent = append(absent, s)
			}
		}
	}
	if absent != nil {
		notices = append(notices, notCompared(absent))
	}
	return notices, nil
}

func (s *snapshot) checkFile(ctx context.Context, path string, all []*snapshot, others witnesses) error {
	if !s.present {
		if err := s.compare(ctx, others); err != nil {
			return err
		}
		return s.checkAbsent(all, others)
	}
	// The input's own path starts as the row's does, up to a member or an escaped byte.
	start := path
	if end := strings.IndexAny(path, `!\`); end >= 0 {
		start = path[:end]
	}
	const holding = ` AND path >= ?2 AND input_id IN (SELECT input_id FROM _file_rows WHERE path = ?3 AND ` + heldBy + `) LIMIT 1`
	inputs, err := s.listInputs(s.root, holding, blob(start), path)
	if err != nil || len(inputs) == 0 {
		return err
	}
	s.modulesOnly = true
	return s.compareInput(ctx, inputs[0], others)
}

// compareInput compares one file with the disk, and walks no folder.
func (s *snapshot) compareInput(ctx context.Context, stored storedInput, current witnesses) error {
	scope := s.scopes.Nearest(stored.Path)
	if scope == nil {
		return nil
	}
	if err := s.compareNames(scope, current); err != nil {
		return err
	}
	name := s.root.OnDisk(stored.Path)
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return err
	case err == nil && !info.IsDir():
	case len(current.admitting(name)) > 0:
		return nil
	default:
		return changed(s.root.Display(stored.Path), "deleted")
	}
	w := walk.Walker{Dir: s.root.Dir, Path: stored.Path, Settings: scope.Settings}
	w.Visit = func(e walk.Entry) error { return s.compareFile(scope, e, stored.Input, current) }
	return w.Run(ctx)
}
