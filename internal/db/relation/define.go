package relation

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/spvparse"
)

// Define completes r with its columns and the items that its rows stand for.
func Define[T any](r Relation, items func(*analysis.Unit) ([]T, error), fields ...Field[T]) *Relation {
	getters := make([]getter[T], len(fields))
	for i, f := range fields {
		r.Columns = append(r.Columns, f.Column)
		getters[i] = f.get
	}
	anyLazy := slices.ContainsFunc(fields, func(f Field[T]) bool { return f.Lazy })
	r.derive = func(u *analysis.Unit) (Rows, error) {
		list, err := analysis.Guard(r.Name, func() ([]T, error) { return items(u) })
		cells := &itemCells[T]{items: list, getters: getters}
		if anyLazy {
			cells.unit, cells.fields, cells.getters = u, fields, slices.Clone(getters)
		}
		return Rows{Len: len(list), cells: cells}, err
	}
	return &r
}

// itemCells is the cells of one module's items.
type itemCells[T any] struct {
	items   []T
	getters []getter[T] // nil for a lazy column until it is needed
	// Only a relation with lazy columns has these.
	unit   *analysis.Unit
	fields []Field[T]
}

func (c *itemCells[T]) at(row, column int) Cell { return c.getters[column](row, c.items[row]) }

func (c *itemCells[T]) read(column, firstRow int, cells []Cell) {
	get, items := c.getters[column], c.items[firstRow:][:len(cells)]
	for i := range cells {
		cells[i] = get(firstRow+i, items[i])
	}
}

func (c *itemCells[T]) need(columns ColumnSet) error {
	for column := range c.fields {
		if c.getters[column] != nil || !columns.Has(column) || len(c.items) == 0 {
			continue
		}
		get, err := c.fields[column].getterFor(c.unit)
		if err != nil {
			return err
		}
		c.getters[column] = get
	}
	return nil
}

// DefineParsed is [Define] for rows that need only the instructions.
func DefineParsed[T any](r Relation, items func(*spvparse.Module) []T, fields ...Field[T]) *Relation {
	return Define(r, func(u *analysis.Unit) ([]T, error) { return items(u.Module), nil }, fields...)
}

// DefineReflected is [Define] for rows that come from reflection.
func DefineReflected[T any](r Relation, items func(*reflect.Module) []T, fields ...Field[T]) *Relation {
	return Define(r, func(u *analysis.Unit) ([]T, error) {
		m, err := u.Reflection()
		if err != nil {
			return nil, err
		}
		return items(m), nil
	}, fields...)
}

// DefineStatic is [Define] for rows that are the same in every database.
func DefineStatic[T any](r Relation, items func() []T, fields ...Field[T]) *Relation {
	r.Storage = Static
	return Define(r, func(*analysis.Unit) ([]T, error) { return items(), nil }, fields...)
}

// StaticRows returns the rows of a static relation, which no analysis can spoil.
func (r *Relation) StaticRows() Rows {
	rows, _ := r.Rows(nil)
	return rows
}
