package relation

import (
	"database/sql/driver"
	"iter"

	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// Table is a relation whose rows come from anything but one module. Each row stands for a T.
type Table[T any] struct {
	*Relation
	getters []getter[T] // one for each of Fields
}

// DefineTable completes r, which is [Spanning], [Builtin] or [Supplied], with its columns.
func DefineTable[T any](r Relation, fields ...Field[T]) Table[T] {
	t := Table[T]{Relation: &r}
	for _, f := range fields {
		if !f.internal {
			r.Columns = append(r.Columns, f.Column)
		}
		if f.get != nil {
			r.Fields = append(r.Fields, f.Column)
			t.getters = append(t.getters, f.get)
		}
	}
	return t
}

// Internal makes a column one that the table holds and users do not see.
func (f Field[T]) Internal() Field[T] {
	f.internal = true
	return f
}

// Joined defines a column that the table does not hold: the relation's From gives it.
func Joined[T any](c Column) Field[T] { return Field[T]{Column: c} }

// Values returns an item's row, in the order of Fields.
func (t Table[T]) Values(item T) []driver.Value {
	values := make([]driver.Value, len(t.getters))
	for i, get := range t.getters {
		values[i] = get(0, item).Value()
	}
	return values
}

// RowsOf is [Table.Values] for each item.
func (t Table[T]) RowsOf(items iter.Seq[T]) iter.Seq[[]driver.Value] {
	return func(yield func([]driver.Value) bool) {
		for item := range items {
			if !yield(t.Values(item)) {
				return
			}
		}
	}
}

// Inserter adds items to a table in the file.
type Inserter[T any] struct {
	table Table[T]
	rows  *sqlite.Inserter
}

// Inserter adds to a group of inserters, which the caller flushes and closes.
func (t Table[T]) Inserter(conn *sqlite.Conn, group *sqlite.Inserters) (Inserter[T], error) {
	rows, err := group.New(conn, t.BaseName(), len(t.Fields))
	return Inserter[T]{t, rows}, err
}

// Add inserts an item's row.
func (in Inserter[T]) Add(item T) error { return in.rows.Add(in.table.Values(item)...) }
