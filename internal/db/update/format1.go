package update

import (
	"slices"

	"github.com/spvdb/spvdb/internal/db/ledger"
)

// overlapDespiteDigests allows for format 1, which kept an archive's modules and not its pipelines:
// the same archive may have two digests.
func (m *merger) overlapDespiteDigests(merged, source ledger.Input, prefix string) (overlap, error) {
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
	ours, err := m.writer.Files(merged)
	if err != nil {
		return false, err
	}
	theirs, err := m.from.Files(source)
	alike := slices.EqualFunc(ours, theirs, func(our, their ledger.File) bool {
		return our.ModuleID != 0 && our == m.adopted(their, prefix)
	})
	return alike, err
}

func hasRecords(l *ledger.Ledger, input ledger.Input) (found bool, err error) {
	err = l.EachRecord(input, func(ledger.Record) error {
		found = true
		return nil
	})
	return found, err
}
