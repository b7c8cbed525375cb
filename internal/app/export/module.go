package export

import (
	"encoding/hex"
	"sync"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// rowsAtOnce keeps the cells of one column in the processor's nearest cache.
const rowsAtOnce = 512

// recordedModule is one module's rows of some tables. The tape has them table by table, then
// rowsAtOnce at a time, then column by column.
type recordedModule struct {
	hash string
	rows []int // for each table
	tape relation.Tape
}

type workspace struct {
	recorder relation.Recorder
	cells    [rowsAtOnce]relation.Cell
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// record computes every cell of a module. It runs on any core.
func record(u *analysis.Unit, tables []*table) (recordedModule, error) {
	w := workspaces.Get().(*workspace) // and is not put back half used
	counts := make([]int, len(tables))
	for i, t := range tables {
		rows, err := t.relation.Rows(u)
		if err != nil {
			return recordedModule{}, err
		}
		counts[i] = rows.Len
		for first := 0; first < rows.Len; first += rowsAtOnce {
			cells := w.cells[:min(rowsAtOnce, rows.Len-first)]
			for column := range t.relation.Columns {
				rows.Read(column, first, cells)
				t.relation.Columns[column].PresentAll(cells)
				w.recorder.Record(cells)
			}
		}
	}
	hash := u.Hash()
	module := recordedModule{hex.EncodeToString(hash[:]), counts, w.recorder.Take()}
	workspaces.Put(w)
	return module, nil
}

func (m recordedModule) addTo(tables []*table) error {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	for i, t := range tables {
		moduleID, others := t.columns[0].to[0], t.columns[1:]
		for first := 0; first < m.rows[i]; first += rowsAtOnce {
			cells := w.cells[:min(rowsAtOnce, m.rows[i]-first)]
			moduleID.RepeatText(m.hash, len(cells))
			for _, c := range others {
				m.tape.Play(cells)
				c.add(c.to, cells)
			}
			if err := t.file.EndRows(); err != nil {
				return err
			}
		}
	}
	return nil
}
