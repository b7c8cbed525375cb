package store

import (
	"database/sql"
	"encoding/hex"
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// moduleIndex finds stored modules by content.
type moduleIndex struct {
	sync.RWMutex
	ids  map[analysis.Hash]int64
	last int64
}

// LoadModules reads the hashes of the stored modules. Call it before adding any.
func (w *Writer) LoadModules() (err error) {
	if w.modules.last, err = get[int64](w.conn, `SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = '_content'`); err != nil {
		return err
	}
	w.modules.ids = map[analysis.Hash]int64{}
	return w.eachHash(func(id int64, hash analysis.Hash) error {
		w.modules.ids[hash] = id
		return nil
	})
}

func (c *conn) eachHash(visit func(int64, analysis.Hash) error) error {
	var id int64
	var text sql.RawBytes
	return c.each(`SELECT module_id, sha256 FROM modules`, func(rows *sql.Rows) error {
		var hash analysis.Hash
		if err := rows.Scan(&id, &text); err != nil {
			return err
		}
		if _, err := hex.AppendDecode(hash[:0], text); err != nil {
			return err
		}
		return visit(id, hash)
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
	rows    block
	cells   []int // how many of rows' cells each relation has
	lookups lookups
}

// Prepare derives all of a module's rows. It is the part of writing that can run on every core.
func (w *Writer) Prepare(m *analysis.Unit) (*Prepared, error) {
	p, err := analysis.Guard("deriving rows", func() (*Prepared, error) { return w.derive(m) })
	if err != nil {
		return nil, err
	}
	if w.options.Purpose != NeedsOnly {
		p.content = compress(m.Bytes)
	}
	return p, nil
}

func (w *Writer) derive(m *analysis.Unit) (*Prepared, error) {
	p, work := &Prepared{cells: make([]int, len(w.relations))}, packers.Get().(*packer)
	work.rows = block{work.rows.cells[:0], work.rows.bytes[:0]}
	for i, r := range w.relations {
		before := len(work.rows.cells)
		rows, err := r.Rows(m)
		if err != nil {
			return nil, err
		}
		work.pack(r, rows)
		p.cells[i] = len(work.rows.cells) - before
	}
	const mostToCopy = 1 << 18 // cells; a larger module keeps the buffers
	if p.rows = work.rows; len(p.rows.cells) <= mostToCopy {
		p.rows = block{slices.Clone(work.rows.cells), slices.Clone(work.rows.bytes)}
		packers.Put(work)
	}
	if !w.lean {
		p.lookups = lookupsOf(m.Module)
	}
	return p, nil
}

// AddModule stores a module, unless it is stored already, and returns its id.
func (w *Writer) AddModule(hash analysis.Hash, p *Prepared) (int64, error) {
	if id := w.Has(hash); id != 0 {
		return id, nil
	}
	w.modules.Lock()
	w.modules.last++
	id := w.modules.last
	w.modules.ids[hash] = id
	w.modules.Unlock()
	if err := w.contents.add(id, p.content); err != nil {
		return 0, explain(w.path, err)
	}
	return id, w.addRows(id, p)
}

func (w *Writer) addRows(moduleID int64, p *Prepared) error {
	for i, table := range w.tables {
		if err := table.addRows(moduleID, p.rows.take(p.cells[i])); err != nil {
			return explain(w.path, err)
		}
	}
	return w.addLookups(p.lookups)
}

func (w *Writer) dropOrphans() error {
	statements := []string{`CREATE TEMP TABLE _orphans AS
		SELECT module_id FROM modules m WHERE NOT EXISTS (SELECT 1 FROM _files f WHERE f.module_id = m.module_id)`}
	for _, r := range w.relations {
		statements = append(statements, "DELETE FROM "+tableName(r)+" WHERE module_id IN _orphans")
	}
	w.orphans = false
	return w.execAll(append(statements, "DELETE FROM _content WHERE module_id IN _orphans", "DROP TABLE temp._orphans")...)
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
	return get[Totals](w.conn, `SELECT (SELECT count(module_id) FROM _files) AS files, count(*) AS modules,
		coalesce(sum(has_unknown), 0) AS unknown, count(reflection_error) AS unreflected FROM modules`)
}
