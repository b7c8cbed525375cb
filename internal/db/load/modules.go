package load

import (
	"sync"

	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// moduleIndex finds stored modules by content.
type moduleIndex struct {
	sync.RWMutex
	ids  map[analysis.Hash]int64
	last int64
}

func (m *moduleIndex) add(hash analysis.Hash) int64 {
	m.Lock()
	defer m.Unlock()
	m.last++
	m.ids[hash] = m.last
	return m.last
}

// LoadModules reads the hashes of the stored modules. Call it before adding any.
func (w *Writer) LoadModules() (err error) {
	w.modules.last, err = sqlite.Get[int64](w.conn, `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = ?`, content.Table)
	if err != nil {
		return err
	}
	w.modules.ids = map[analysis.Hash]int64{}
	return content.EachHash(w.conn, w.layout.Modules(), func(id int64, hash analysis.Hash) error {
		w.modules.ids[hash] = id
		return nil
	})
}

// Has returns the id of the stored module with this hash, or 0.
func (w *Writer) Has(hash analysis.Hash) int64 {
	w.modules.RLock()
	defer w.modules.RUnlock()
	return w.modules.ids[hash]
}

// Prepared is a module's rows, ready to be written.
type Prepared struct {
	content []byte
	rows    sqlite.Block
	ends    []sqlite.Mark // of each relation's part of rows
	lookups lookups
	keep    func(moduleID int64) // from the inspector
}

// Prepare derives all of a module's rows. It is the part of writing that can run on every core.
func (w *Writer) Prepare(u *analysis.Unit) (*Prepared, error) {
	p, err := w.derive(u)
	if err != nil {
		return nil, err
	}
	if w.options.Purpose != NeedsOnly {
		p.content = content.Pack(u.Bytes)
	}
	if w.options.Inspect != nil {
		p.keep, err = w.options.Inspect(u)
	}
	return p, err
}

func (w *Writer) derive(u *analysis.Unit) (*Prepared, error) {
	p := &Prepared{ends: make([]sqlite.Mark, len(w.relations))}
	work := packers.Get().(*packer)
	work.rows.Reset()
	for i, r := range w.relations {
		rows, err := r.Rows(u)
		if err != nil {
			return nil, err
		}
		work.pack(r, rows)
		p.ends[i] = work.rows.End()
	}
	const mostToCopy = 1 << 18 // cells; a larger module keeps the buffers
	p.rows = work.rows
	if p.rows.Len() <= mostToCopy {
		p.rows = work.rows.Clone()
		packers.Put(work)
	}
	if !w.layout.Lean {
		p.lookups = lookupsOf(u.Module)
	}
	return p, nil
}

// AddModule stores a module, unless it is stored already, and returns its id.
func (w *Writer) AddModule(hash analysis.Hash, p *Prepared) (int64, error) {
	if id := w.Has(hash); id != 0 {
		return id, nil
	}
	id := w.modules.add(hash)
	if err := w.contents.Add(id, p.content); err != nil {
		return 0, err
	}
	if p.keep != nil {
		p.keep(id)
	}
	return id, w.addRows(id, p)
}

// KeepBytes stores the bytes of a module even if the database is written for its needs only.
func (w *Writer) KeepBytes(moduleID int64, data []byte) error {
	if w.options.Purpose != NeedsOnly {
		return nil
	}
	if err := w.contents.Flush(); err != nil {
		return err
	}
	return w.conn.Exec("UPDATE "+content.Table+" SET packed = ? WHERE module_id = ?", content.Pack(data), moduleID)
}

func (w *Writer) addRows(moduleID int64, p *Prepared) error {
	var start sqlite.Mark
	for i, table := range w.tables {
		if err := table.AddRows(moduleID, p.rows.Between(start, p.ends[i])); err != nil {
			return err
		}
		start = p.ends[i]
	}
	return w.addLookups(p.lookups)
}

func (w *Writer) dropOrphans() error {
	statements := []string{"CREATE TEMP TABLE _orphans AS SELECT module_id FROM " + w.layout.Modules() + " m WHERE " + ledger.IsOrphan}
	for _, r := range w.relations {
		statements = append(statements, "DELETE FROM "+w.layout.Table(r)+" WHERE module_id IN _orphans")
	}
	statements = append(statements, "DELETE FROM "+content.Table+" WHERE module_id IN _orphans", "DROP TABLE temp._orphans")
	return w.conn.ExecAll(statements...)
}

// Totals counts what a database holds.
type Totals struct {
	Files       int // that hold a module
	Modules     int
	Unknown     int // modules with something newer than the tables
	Unreflected int
}

// Totals counts the whole database.
func (w *Writer) Totals() (Totals, error) {
	totals, err := sqlite.Get[Totals](w.conn, `SELECT count(*) AS modules,
		coalesce(sum(has_unknown), 0) AS unknown, count(reflection_error) AS unreflected FROM `+w.layout.Modules())
	if err == nil {
		totals.Files, err = w.CountReadable()
	}
	return totals, err
}
