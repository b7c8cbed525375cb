package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/spvparse"
)

// A packed relation is stored with opcodes as numbers, JSON arrays without their brackets, a NULL
// id in its key as 0, and no computed columns. Its view undoes that by joining lookup tables and
// exposing their bare columns, which is what lets a plain comparison reach the key:
//
//   - opcode = 'OpKill' finds the number, then through opcode_counts the modules that hold it.
//   - result_id = 7 within a module is one seek for each of the module's opcodes. An index would
//     make it one in all, for a fifth more time and size.

// commonIDs is how many ids have a lookup row from the start.
const commonIDs = 4096

var lookupTables = []string{
	`CREATE TABLE _opcodes (number INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE NOT NULL UNIQUE)`,
	`CREATE TABLE _ids (id INTEGER PRIMARY KEY)`,
	fmt.Sprintf(`WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < %d) INSERT INTO _ids SELECT id FROM n`, commonIDs),
}

const (
	opcodeWayIn = "opcode_counts"
	nullableKey = "result_id"
)

func storedColumns(r *relation.Relation) []relation.Column {
	return slices.DeleteFunc(slices.Clone(r.AllColumns()), func(c relation.Column) bool { return c.SQL != "" })
}

func unpackingView(r *relation.Relation) string {
	joins := " JOIN _opcodes o ON o.number = t.opcode"
	if r.Name != opcodeWayIn {
		joins += " JOIN _" + opcodeWayIn + " c ON c.module_id = t.module_id AND c.opcode = t.opcode"
	}
	var columns []string
	for _, c := range r.AllColumns() {
		value := "t." + c.Name
		switch {
		case c.SQL != "":
			value = "CAST(" + c.SQL + " AS TEXT) COLLATE NOCASE"
		case c.Type == relation.Opcode:
			value = "o.name"
		case c.Type == relation.Array:
			value = "'[' || " + value + " || ']'"
		case c.Name == nullableKey:
			value, joins = "r.id", joins+" LEFT JOIN _ids r ON r.id = "+value
		}
		columns = append(columns, value+" AS "+c.Name)
	}
	return fmt.Sprintf("CREATE VIEW %s AS SELECT %s FROM %s t%s", r.Name, strings.Join(columns, ", "), tableName(r), joins)
}

// packer turns rows into their stored form. It is pooled for its buffers.
type packer struct {
	rows  block
	order []keyedRow
}

var packers = sync.Pool{New: func() any { return &packer{} }}

// pack appends a module's rows of one relation, without module_id.
func (p *packer) pack(r *relation.Relation, rows relation.Rows) {
	p.sort(r, rows)
	p.rows.cells = slices.Grow(p.rows.cells, rows.Len*len(r.Columns))
	for _, row := range p.order {
		for i := range r.Columns {
			column := &r.Columns[i]
			if column.SQL != "" {
				continue
			}
			switch value := rows.Cell(row.index, i); {
			case r.Packed && column.Type == relation.Array:
				text, _ := value.(string)
				p.rows.appendText(text[1 : len(text)-1])
			case r.Packed && value == nil && column.Name == nullableKey:
				p.rows.append(int64(0))
			default:
				p.rows.append(value)
			}
		}
	}
}

type keyedRow struct {
	key   uint64
	index int
}

// sort orders rows by the first two columns of an integer key, so that the writer only ever
// appends to a table.
func (p *packer) sort(r *relation.Relation, rows relation.Rows) {
	p.order = slices.Grow(p.order[:0], rows.Len)
	for row := range rows.Len {
		p.order = append(p.order, keyedRow{index: row})
	}
	for _, name := range r.Key[:min(len(r.Key), 2)] {
		column := slices.IndexFunc(r.Columns, func(c relation.Column) bool { return c.Name == name })
		for row := 0; row < rows.Len && r.Columns[column].Type != relation.Name; row++ {
			part, _ := rows.Cell(row, column).(int64)
			p.order[row].key = p.order[row].key<<32 | uint64(part)
		}
	}
	slices.SortFunc(p.order, func(a, b keyedRow) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return a.index - b.index
	})
}

// lookups is what a module needs in the lookup tables beyond what they start with.
type lookups struct {
	opcodes []spvparse.Opcode
	ids     []spvparse.ID
}

func lookupsOf(m *spvparse.Module) (l lookups) {
	for i := range m.Instructions {
		if in := &m.Instructions[i]; in.Result > commonIDs {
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
		if err := w.exec(`INSERT OR IGNORE INTO _opcodes VALUES (?, ?)`, int64(op), op.String()); err != nil {
			return err
		}
	}
	if len(l.ids) == 0 {
		return nil
	}
	ids, _ := json.Marshal(l.ids) // numbers always encode
	return w.exec(`INSERT OR IGNORE INTO _ids SELECT value FROM json_each(?)`, string(ids))
}
