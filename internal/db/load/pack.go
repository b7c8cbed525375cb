package load

import (
	"cmp"
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// packer turns rows into their stored form. It is pooled for its buffers.
type packer struct {
	rows  sqlite.Block
	order []keyedRow
}

var packers = sync.Pool{New: func() any { return &packer{} }}

// pack appends a module's rows of one relation. Their module_id is NULL until the writer knows it.
func (p *packer) pack(r *relation.Relation, rows relation.Rows) {
	p.sort(r, rows)
	p.rows.Grow(rows.Len * (1 + len(r.Columns)))
	for _, row := range p.order {
		p.rows.AppendNull()
		for i := range r.Columns {
			column := &r.Columns[i]
			if column.SQL != "" {
				continue
			}
			cell := rows.At(row.index, i)
			if r.Packed {
				cell = packed(column, cell)
			}
			p.append(cell)
		}
	}
}

func packed(column *relation.Column, cell relation.Cell) relation.Cell {
	switch {
	case cell.Kind() == relation.TextKind && column.Type == relation.Array:
		return relation.StringCell(cell.Text()[1 : len(cell.Text())-1])
	case cell.Kind() == relation.NullKind && column.Name == catalog.NullableKey:
		return relation.IntCell(0)
	}
	return cell
}

func (p *packer) append(cell relation.Cell) {
	switch cell.Kind() {
	case relation.NullKind:
		p.rows.AppendNull()
	case relation.IntegerKind:
		p.rows.AppendInt(cell.Int())
	case relation.TextKind:
		p.rows.AppendText(cell.Text())
	default:
		p.rows.Append(cell.Value())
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
	if rows.Len < 2 {
		return
	}
	for _, name := range r.Key[:min(len(r.Key), 2)] {
		column := slices.IndexFunc(r.Columns, func(c relation.Column) bool { return c.Name == name })
		for row := 0; row < rows.Len && r.Columns[column].Type != relation.Name; row++ {
			p.order[row].key = p.order[row].key<<32 | uint64(rows.At(row, column).Int())
		}
	}
	slices.SortFunc(p.order, func(a, b keyedRow) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return a.index - b.index
	})
}
