package update

import (
	"fmt"
	"path"
	"strings"

	"github.com/spvdb/spvdb/internal/db/ledger"
)

// overlap is how a file of a source stands to the one at its path in what is merged so far.
type overlap int

const (
	addsNothing overlap = iota
	same
	supersedes
	conflicts
)

func (m *merger) overlapOf(merged, source ledger.Input, prefix string) (overlap, error) {
	switch source.Digest {
	case 0:
		return addsNothing, nil
	case merged.Digest:
		return same, nil
	}
	if merged.Digest == 0 {
		return supersedes, nil
	}
	return m.overlapDespiteDigests(merged, source, prefix)
}

// adopted returns a source's row as the merged database has it.
func (m *merger) adopted(f ledger.File, prefix string) ledger.File {
	if prefix != "" {
		f.Path = prefix + "/" + f.Path
	}
	if f.ModuleID != 0 {
		f.ModuleID = m.writer.Has(m.hashes[f.ModuleID])
	}
	return f
}

func (m *merger) conflict(file string) error {
	return fmt.Errorf("%s has other content in %s than what is merged so far; "+
		"tell the builds apart with labels, as in: spvdb merge NAME=%[2]s", file, m.from.Path())
}

// checkNamesakes compares a root with what other databases had under its name, in other folders.
// Where those differ, they are two builds that would pass for one.
func (m *merger) checkNamesakes(from, to ledger.Root) error {
	scopes, err := m.from.Scopes(from)
	if err != nil {
		return err
	}
	byName := map[string]*ledger.Scope{}
	for _, s := range scopes {
		byName[s.FirstName()] = s
	}
	roots, err := m.writer.Roots()
	if err != nil {
		return err
	}
	for _, root := range roots {
		if root.Label != to.Label || root.ID == to.ID {
			continue
		}
		held, err := m.writer.Scopes(root)
		if err != nil {
			return err
		}
		for _, ours := range held.InOrder() {
			if theirs := byName[ours.FirstName()]; theirs != nil {
				if err := m.checkAlike(ours, theirs); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (m *merger) checkAlike(ours, theirs *ledger.Scope) error {
	known, err := m.writer.Known(ours.Root, ours.Path)
	if err != nil {
		return err
	}
	return m.from.EachInput(theirs.Root, theirs.Path, func(within string, input ledger.Input) error {
		rest := strings.TrimPrefix(within[len(theirs.Path):], "/")
		standing, err := m.overlapOf(known[path.Join(ours.Path, rest)], input, "")
		if err == nil && standing == conflicts {
			return m.conflict(theirs.Root.Display(within))
		}
		return err
	})
}
