package update

import (
	"slices"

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
	// Format 1 kept an archive's modules and not its pipelines, so the same archive has two digests.
	alike, err := m.holdSameModules(merged, source, prefix)
	if err != nil || !alike {
		return conflicts, err
	}
	if recorded, err := hasRecords(m.from.Ledger, source); err != nil || !recorded {
		return same, err
	}
	if recorded, err := hasRecords(m.writer.Ledger, merged); err != nil || !recorded {
		return supersedes, err
	}
	return conflicts, nil
}

func (m *merger) holdSameModules(merged, source ledger.Input, prefix string) (bool, error) {
	ours, err := m.writer.Files(merged.ID)
	if err != nil {
		return false, err
	}
	theirs, err := m.from.Files(source.ID)
	alike := slices.EqualFunc(ours, theirs, func(our, their ledger.File) bool {
		return our.ModuleID != 0 && our == m.adopted(their, prefix)
	})
	return alike, err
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

func hasRecords(l *ledger.Ledger, input ledger.Input) (found bool, err error) {
	err = l.EachRecord(input.ID, func(ledger.Record) error {
		found = true
		return nil
	})
	return found, err
}
