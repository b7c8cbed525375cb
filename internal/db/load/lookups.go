package load

import (
	"encoding/json"
	"slices"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/spvparse"
)

// lookups is what a module needs in the lookup tables beyond what they start with.
type lookups struct {
	opcodes []spvparse.Opcode
	ids     []spvparse.ID
}

func lookupsOf(m *spvparse.Module) (l lookups) {
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if in.Result > catalog.CommonIDs {
			l.ids = append(l.ids, in.Result)
		} else if in.Opcode.Spec() == nil {
			l.opcodes = append(l.opcodes, in.Opcode)
		}
	}
	slices.Sort(l.opcodes)
	l.opcodes = slices.Compact(l.opcodes)
	return l
}

func (w *Writer) addLookups(l lookups) error {
	for _, op := range l.opcodes {
		if err := w.conn.Exec(`INSERT OR IGNORE INTO _opcodes VALUES (?, ?)`, int64(op), op.String()); err != nil {
			return err
		}
	}
	var fresh []spvparse.ID
	for _, id := range l.ids {
		if !w.addedIDs[id] {
			w.addedIDs[id] = true
			fresh = append(fresh, id)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	ids, _ := json.Marshal(fresh) // numbers always encode
	return w.conn.Exec(`INSERT OR IGNORE INTO _ids SELECT value FROM json_each(?)`, string(ids))
}
