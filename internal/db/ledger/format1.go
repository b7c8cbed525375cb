package ledger

import (
	"path"

	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// Format 1 recorded no links, and of a Fossilize archive only the modules. No upgrade can supply
// the rest, so its scopes stay marked until they are ingested again.

func (s *Scope) isFormat1() bool { return s.reader == 1 }

// readerVersion tells the two releases that did not record theirs apart.
func (r scopeRecord) readerVersion() int {
	switch {
	case r.Reader != 0:
		return r.Reader
	case r.KnowsLinks:
		return 2
	}
	return 1
}

// lacksOnlyPipelines reports whether format 1 stored all that a file holds but its pipelines.
func (s *Scope) lacksOnlyPipelines(stored Input, found *walk.Digest) bool {
	return s.isFormat1() && stored.Digest == found.SumWithoutRecords()
}

func pipelinesUnread(archive string) *StaleError {
	return &StaleError{Cause: archive + " was read by a release that kept no pipelines"}
}

// CheckPipelinesKept returns a [*StaleError] if format 1 read a Fossilize archive. It looks at no file.
func (l *Ledger) CheckPipelinesKept() error {
	roots, err := l.Roots()
	if err != nil {
		return err
	}
	for _, root := range roots {
		s := snapshot{Ledger: l, root: root}
		if s.scopes, err = l.Scopes(root); err != nil {
			return err
		}
		if err := s.unreadPipelines(); err != nil {
			return err
		}
	}
	return nil
}

// unreadPipelines goes by the record alone, for a root that cannot be compared with the disk.
// It returns a [*StaleError] for the first archive whose pipelines format 1 would have dropped.
func (s *snapshot) unreadPipelines() error {
	query := `SELECT path, input_id IN (SELECT input_id FROM _file_rows WHERE container = 'fossilize' AND ` + heldBy + `) AS hasmodules
		FROM _input_rows WHERE ` + inputsUnder + ` AND input_id NOT IN (SELECT input_id FROM _record_rows WHERE ` + heldBy + `)`
	type candidate struct {
		Path       string
		HasModules bool
	}
	for _, scope := range s.scopes.InOrder() {
		if !scope.isFormat1() {
			continue
		}
		candidates, err := sqlite.List[candidate](s.conn, query, underArgs(s.root, scope.Path)...)
		if err != nil {
			return err
		}
		for _, c := range candidates {
			isArchive := c.HasModules || path.Ext(c.Path) == ".foz" // one of pipelines alone was skipped
			if isArchive && s.scopes.Nearest(c.Path) == scope {
				return pipelinesUnread(s.root.Display(c.Path))
			}
		}
	}
	return nil
}

// linkUnrecorded is the cause for a link that may have been there all along.
func linkUnrecorded(name, target string) *StaleError {
	return &StaleError{Cause: name + " leads to " + target + ", and was read by a release that kept no links"}
}
