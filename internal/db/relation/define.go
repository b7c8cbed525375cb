package relation

import (
	"database/sql/driver"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/spvparse"
)

// Define completes r with its columns and the items that its rows stand for.
func Define[T any](r Relation, items func(*analysis.Unit) ([]T, error), fields ...Field[T]) *Relation {
	for _, f := range fields {
		r.Columns = append(r.Columns, f.Column)
	}
	r.Rows = func(u *analysis.Unit) (Rows, error) {
		list, err := analysis.Guard(r.Name, func() ([]T, error) { return items(u) })
		cell := func(row, column int) driver.Value { return fields[column].get(row, list[row]) }
		return Rows{Len: len(list), Cell: cell}, err
	}
	return &r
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
