package relation

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/spvparse"
)

// Field is a column and the way to compute it from an item.
type Field[T any] struct {
	Column
	get      getter[T]
	internal bool
	// analyse makes get for one module, in a field that has an analysis of its own.
	analyse func(*analysis.Unit) (getter[T], error)
}

type getter[T any] func(row int, item T) Cell

func field[T any](name string, typ Type, doc string, get getter[T]) Field[T] {
	return Field[T]{Column: Column{Name: name, Type: typ, Doc: doc}, get: get}
}

// Value defines a column whose getter makes the cell itself.
func Value[T any](name string, typ Type, doc string, get func(T) Cell) Field[T] {
	return field(name, typ, doc, func(_ int, item T) Cell { return get(item) })
}

// Position defines a column that holds the row's index within its module.
func Position[T any](name, doc string) Field[T] {
	return field(name, Integer, doc, func(row int, _ T) Cell { return IntCell(int64(row)) })
}

// Ordinal defines the column that keeps rows apart, and in order, where nothing else does.
func Ordinal[T any]() Field[T] {
	return Position[T]("ordinal", "Order of the row within its module, from 0.")
}

// Int defines an integer column that is never NULL.
func Int[T any, N ~int | ~int32 | ~int64 | ~uint32 | ~uint16](name, doc string, get func(T) N) Field[T] {
	return field(name, Integer, doc, func(_ int, item T) Cell { return IntCell(int64(get(item))) })
}

// MaybeInt defines an integer column that is NULL when the value is unknown.
func MaybeInt[T any](name, doc string, get func(T) maybe.Int) Field[T] {
	return field(name, Integer, doc, func(_ int, item T) Cell {
		n := get(item)
		if !n.Known {
			return Cell{}
		}
		return IntCell(n.V)
	})
}

// ID defines a column of SPIR-V ids, which is NULL for none.
func ID[T any](name, doc string, get func(T) spvparse.ID) Field[T] {
	return field(name, Integer, doc, func(_ int, item T) Cell {
		id := get(item)
		if id == 0 {
			return Cell{}
		}
		return IntCell(int64(id))
	})
}

// Bool defines a column of 0 and 1.
func Bool[T any](name, doc string, get func(T) bool) Field[T] {
	return field(name, Boolean, doc, func(_ int, item T) Cell { return BoolCell(maybe.Of(get(item))) })
}

// MaybeBool defines a column of 0, 1 and NULL.
func MaybeBool[T any](name, doc string, get func(T) maybe.Value[bool]) Field[T] {
	return field(name, Boolean, doc, func(_ int, item T) Cell { return BoolCell(get(item)) })
}

// Text defines a text column, which is NULL for empty text.
func Text[T any](name, doc string, get func(T) string) Field[T] {
	return field(name, String, doc, func(_ int, item T) Cell { return TextCell(get(item)) })
}

// Word defines a column of names that compare without regard to case, NULL for an empty one.
func Word[T any](name, doc string, get func(T) string) Field[T] {
	f := Text(name, doc, get)
	f.Type = Name
	return f
}

// JSON defines a column of JSON arrays, NULL for empty text. get returns valid UTF-8.
func JSON[T any](name, doc string, get func(T) string) Field[T] {
	return field(name, Array, doc, func(_ int, item T) Cell {
		text := get(item)
		if text == "" {
			return Cell{}
		}
		return StringCell(text)
	})
}

// Enum defines a column that holds an enum's name.
func Enum[T any, E fmt.Stringer](name, doc string, get func(T) E) Field[T] {
	return field(name, Name, doc, func(_ int, item T) Cell { return TextCell(get(item).String()) })
}

// MaybeEnum defines a column that holds an enum's name, or NULL.
func MaybeEnum[T any, E fmt.Stringer](name, doc string, get func(T) maybe.Value[E]) Field[T] {
	return field(name, Name, doc, func(_ int, item T) Cell {
		e := get(item)
		if !e.Known {
			return Cell{}
		}
		return TextCell(e.V.String())
	})
}

// OpcodeNumber defines an opcode column of a large relation. Its cells are numbers, which
// [Column.Present] turns into names.
func OpcodeNumber[T any](doc string, get func(T) spvparse.Opcode) Field[T] {
	f := Int("opcode", doc, get)
	f.Type = Opcode
	return f
}

// Lift reuses fields for an item that leads to theirs.
func Lift[T, U any](part func(T) U, fields ...Field[U]) []Field[T] {
	lift := func(get getter[U]) getter[T] {
		return func(row int, item T) Cell { return get(row, part(item)) }
	}
	lifted := make([]Field[T], len(fields))
	for i, f := range fields {
		lifted[i].Column, lifted[i].internal = f.Column, f.internal
		if f.analyse == nil {
			lifted[i].get = lift(f.get)
			continue
		}
		lifted[i].analyse = func(u *analysis.Unit) (getter[T], error) {
			get, err := f.analyse(u)
			return lift(get), err
		}
	}
	return lifted
}

// With is an item together with an analysis of its module.
type With[T, A any] struct {
	Item     T
	Analysis A
}

// Lazy defines a column that needs an analysis which the rest of its relation does not. The
// analysis runs only if the column is read, and its failure is then the module's error.
func Lazy[T, A any](analyse func(*analysis.Unit) (A, error), f Field[With[T, A]]) Field[T] {
	f.Lazy = true
	return Field[T]{Column: f.Column, analyse: func(u *analysis.Unit) (getter[T], error) {
		result, err := analyse(u)
		if err != nil {
			return nil, err
		}
		get, err := f.getterFor(u)
		return func(row int, item T) Cell { return get(row, With[T, A]{item, result}) }, err
	}}
}

func (f *Field[T]) getterFor(u *analysis.Unit) (getter[T], error) {
	if f.analyse == nil {
		return f.get, nil
	}
	return analysis.Guard(f.Name, func() (getter[T], error) { return f.analyse(u) })
}

// Computed makes a column one that the stored form computes with this SQL, for these opcodes.
func (f Field[T]) Computed(sql string, only ...spvparse.Opcode) Field[T] {
	var numbers, names []string
	for _, op := range only {
		numbers = append(numbers, strconv.Itoa(int(op)))
		names = append(names, "'"+op.String()+"'")
	}
	f.SQL = fmt.Sprintf("CASE WHEN t.opcode IN (%s) THEN %s END", strings.Join(numbers, ", "), sql)
	f.OnlyWhere = fmt.Sprintf("opcode IN (%s)", strings.Join(names, ", "))
	return f
}
