package virtual

import (
	"fmt"
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// request is what a cursor asks of each module.
type request struct {
	relation   *relation.Relation
	columns    relation.ColumnSet
	conditions []condition
}

// decoded is a module, with what cursors have asked of it. One goroutine has it at a time.
type decoded struct {
	id     int64
	unit   *analysis.Unit
	tables []*decodedRows
}

// selection is the rows of a module that a cursor visits. Nothing changes it once it is made.
type selection struct {
	relation.Rows
	count   int
	matches []int32 // nil for every row
}

func (s *selection) row(i int) int {
	if s.matches == nil {
		return i
	}
	return int(s.matches[i])
}

// selectRows returns the rows that meet the request, with its columns ready to be read.
func (d *decoded) selectRows(q request) (selection, error) {
	return analysis.Guard(q.relation.Name, func() (selection, error) {
		rows, err := d.rows(q.relation)
		if err != nil {
			return selection{}, err
		}
		selected := selection{Rows: rows.Rows, count: rows.Len}
		if len(q.conditions) > 0 {
			selected.matches, err = rows.matching(q.conditions)
			selected.count = len(selected.matches)
		}
		if err != nil || selected.count == 0 {
			return selection{}, err
		}
		return selected, rows.Need(q.columns)
	})
}

func inModule(id int64, err error) error { return fmt.Errorf("module %d: %w", id, err) }

func (d *decoded) rows(r *relation.Relation) (*decodedRows, error) {
	for _, rows := range d.tables {
		if rows.relation == r {
			return rows, nil
		}
	}
	rows, err := r.Select(d.unit, 0)
	if err != nil {
		return nil, err
	}
	d.tables = append(d.tables, &decodedRows{Rows: rows, relation: r})
	return d.tables[len(d.tables)-1], nil
}

// decodedRows is one relation of one module.
type decodedRows struct {
	relation.Rows
	relation *relation.Relation

	searches       int
	lastConditions []condition
	lastMatches    []int32
	indexes        map[int]*index // by column
}

// searchesBeforeIndex is how often every row is tested before an index is likely to pay.
const searchesBeforeIndex = 2

// matching returns the rows that pass the conditions, of which there is at least one.
func (d *decodedRows) matching(conditions []condition) ([]int32, error) {
	if slices.Equal(conditions, d.lastConditions) {
		return d.lastMatches, nil
	}
	d.searches++
	var matches []int32
	for i, c := range conditions {
		if i > 0 && len(matches) == 0 {
			break
		}
		if err := d.Need(1 << c.column); err != nil {
			return nil, err
		}
		switch {
		case d.searches > searchesBeforeIndex && c.form == byKey:
			matches = d.narrowByIndex(c, matches, i == 0)
		case i == 0:
			matches = d.search(c)
		default:
			matches = d.narrow(c, matches)
		}
	}
	d.lastConditions, d.lastMatches = append(d.lastConditions[:0], conditions...), matches
	return matches, nil
}

func (d *decodedRows) presented(row, column int) relation.Cell {
	return d.relation.Columns[column].Present(d.At(row, column))
}

type cellBuffer [256]relation.Cell

var cellBuffers = sync.Pool{New: func() any { return new(cellBuffer) }}

func (d *decodedRows) search(c condition) []int32 {
	var matches []int32
	buffer := cellBuffers.Get().(*cellBuffer)
	defer cellBuffers.Put(buffer)
	for first := 0; first < d.Len; first += len(buffer) {
		cells := buffer[:min(len(buffer), d.Len-first)]
		d.Read(c.column, first, cells)
		d.relation.Columns[c.column].PresentAll(cells)
		for i, cell := range cells {
			if c.passes(cell) {
				matches = append(matches, int32(first+i))
			}
		}
	}
	return matches
}

func (d *decodedRows) narrow(c condition, rows []int32) []int32 {
	var matches []int32
	for _, row := range rows {
		if c.passes(d.presented(int(row), c.column)) {
			matches = append(matches, row)
		}
	}
	return matches
}

// narrowByIndex returns the rows that pass: any of them for the first condition, else those among rows.
func (d *decodedRows) narrowByIndex(c condition, rows []int32, first bool) []int32 {
	passing := d.index(c.column).rowsWith(c.value)
	if first {
		return passing
	}
	if len(passing) > len(rows) {
		passing, rows = rows, passing
	}
	var matches []int32
	for _, row := range passing {
		if _, inBoth := slices.BinarySearch(rows, row); inBoth {
			matches = append(matches, row)
		}
	}
	return matches
}

// index is the rows of one column by their value, which is all that a condition can ask for.
type index struct {
	integers map[int64][]int32
	texts    map[string][]int32 // as keyOf spells them
}

func (x *index) rowsWith(key relation.Cell) []int32 {
	if key.Kind() == relation.IntegerKind {
		return x.integers[key.Int()]
	}
	return x.texts[key.Text()]
}

func (d *decodedRows) index(column int) *index {
	if x := d.indexes[column]; x != nil {
		return x
	}
	x := &index{map[int64][]int32{}, map[string][]int32{}}
	for row := range d.Len {
		switch cell := d.presented(row, column); cell.Kind() {
		case relation.IntegerKind:
			x.integers[cell.Int()] = append(x.integers[cell.Int()], int32(row))
		case relation.TextKind:
			key := keyOf(cell).Text()
			x.texts[key] = append(x.texts[key], int32(row))
		}
	}
	if d.indexes == nil {
		d.indexes = map[int]*index{}
	}
	d.indexes[column] = x
	return x
}
