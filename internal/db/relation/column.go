package relation

import (
	"database/sql/driver"
	"fmt"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/spvparse"
)

// Type is what a column holds.
type Type string

// The types.
const (
	Integer Type = "integer"
	Boolean Type = "boolean"
	String  Type = "text"
	Name    Type = "name"   // text that compares without regard to case
	Opcode  Type = "opcode" // a Name, stored as its number
	Array   Type = "json"
	Mixed   Type = "mixed" // an integer, a real or text
	Bytes   Type = "blob"
)

// Column is a documented column.
type Column struct {
	Name string
	Type Type
	Doc  string
	// SQL computes the column from the others of the stored row t, so that it takes no room.
	SQL string
	// OnlyWhere is a condition on the opcode, without which the column is NULL.
	OnlyWhere string
}

// Field is a column and the way to compute it from an item.
type Field[T any] struct {
	Column
	get func(row int, item T) driver.Value
}

// Value defines a column whose getter returns a value of the SQL driver.
func Value[T any](name string, typ Type, doc string, get func(T) driver.Value) Field[T] {
	return Field[T]{Column{Name: name, Type: typ, Doc: doc}, func(_ int, item T) driver.Value { return get(item) }}
}

// smallInts spares an allocation for most of the hundred million integers in a large corpus.
var smallInts = func() (boxed [1 << 12]driver.Value) {
	for i := range boxed {
		boxed[i] = int64(i)
	}
	return boxed
}()

func box(n int64) driver.Value {
	if n >= 0 && n < int64(len(smallInts)) {
		return smallInts[n]
	}
	return n
}

// Position defines a column that holds the row's index within its module.
func Position[T any](name, doc string) Field[T] {
	return Field[T]{Column{Name: name, Type: Integer, Doc: doc}, func(row int, _ T) driver.Value { return box(int64(row)) }}
}

// Ordinal defines the column that keeps rows apart, and in order, where nothing else does.
func Ordinal[T any]() Field[T] {
	return Position[T]("ordinal", "Order of the row within its module, from 0.")
}

// Int defines an integer column that is never NULL.
func Int[T any, N ~int | ~int64 | ~uint32 | ~uint16](name, doc string, get func(T) N) Field[T] {
	return Field[T]{Column{Name: name, Type: Integer, Doc: doc}, func(_ int, item T) driver.Value { return box(int64(get(item))) }}
}

// MaybeInt defines an integer column that is NULL when the value is unknown.
func MaybeInt[T any](name, doc string, get func(T) maybe.Int) Field[T] {
	return Value(name, Integer, doc, func(item T) driver.Value {
		if n := get(item); n.Known {
			return box(n.V)
		}
		return nil
	})
}

// ID defines a column of SPIR-V ids, which is NULL for none.
func ID[T any](name, doc string, get func(T) spvparse.ID) Field[T] {
	return Field[T]{Column{Name: name, Type: Integer, Doc: doc}, func(_ int, item T) driver.Value {
		if id := get(item); id != 0 {
			return box(int64(id))
		}
		return nil
	}}
}

// Bool defines a column of 0 and 1.
func Bool[T any](name, doc string, get func(T) bool) Field[T] {
	return MaybeBool(name, doc, func(item T) maybe.Value[bool] { return maybe.Of(get(item)) })
}

// MaybeBool defines a column of 0, 1 and NULL.
func MaybeBool[T any](name, doc string, get func(T) maybe.Value[bool]) Field[T] {
	return Value(name, Boolean, doc, func(item T) driver.Value { return BoolValue(get(item)) })
}

// BoolValue returns b as 0, 1 or NULL.
func BoolValue(b maybe.Value[bool]) driver.Value {
	switch {
	case !b.Known:
		return nil
	case b.V:
		return int64(1)
	}
	return int64(0)
}

// TextValue returns s as valid UTF-8, or NULL when it is empty.
func TextValue(s string) driver.Value {
	if s == "" {
		return nil
	}
	return safetext.Valid(s)
}

func text[T any](name string, typ Type, doc string, get func(T) string) Field[T] {
	return Field[T]{Column{Name: name, Type: typ, Doc: doc}, func(_ int, item T) driver.Value { return TextValue(get(item)) }}
}

// Text defines a text column, which is NULL for empty text.
func Text[T any](name, doc string, get func(T) string) Field[T] { return text(name, String, doc, get) }

// Word defines a column of names that compare without regard to case, NULL for an empty one.
func Word[T any](name, doc string, get func(T) string) Field[T] { return text(name, Name, doc, get) }

// JSON defines a column of JSON arrays, NULL for empty text. get returns valid UTF-8.
func JSON[T any](name, doc string, get func(T) string) Field[T] {
	return Field[T]{Column{Name: name, Type: Array, Doc: doc}, func(_ int, item T) driver.Value {
		switch text := get(item); text {
		case "":
			return nil
		case "[]":
			return "[]" // as a constant, it takes no allocation
		default:
			return text
		}
	}}
}

// Enum defines a column that holds an enum's name.
func Enum[T any, E fmt.Stringer](name, doc string, get func(T) E) Field[T] {
	return Word(name, doc, func(item T) string { return get(item).String() })
}

// MaybeEnum defines a column that holds an enum's name, or NULL.
func MaybeEnum[T any, E fmt.Stringer](name, doc string, get func(T) maybe.Value[E]) Field[T] {
	return Word(name, doc, func(item T) string {
		if e := get(item); e.Known {
			return e.V.String()
		}
		return ""
	})
}

// OpcodeNumber defines an opcode column of a large relation. Its cells are numbers, which the
// store presents by name.
func OpcodeNumber[T any](doc string, get func(T) spvparse.Opcode) Field[T] {
	f := Int("opcode", doc, get)
	f.Type = Opcode
	return f
}

// Lift reuses fields for an item that leads to theirs.
func Lift[T, U any](part func(T) U, fields ...Field[U]) []Field[T] {
	lifted := make([]Field[T], len(fields))
	for i, f := range fields {
		lifted[i] = Field[T]{f.Column, func(row int, item T) driver.Value { return f.get(row, part(item)) }}
	}
	return lifted
}

// Computed makes a column one that the stored form computes with this SQL, for these opcodes.
func (f Field[T]) Computed(sql string, only ...spvparse.Opcode) Field[T] {
	var numbers, names []string
	for _, op := range only {
		numbers, names = append(numbers, strconv.Itoa(int(op))), append(names, "'"+op.String()+"'")
	}
	f.SQL = fmt.Sprintf("CASE WHEN t.opcode IN (%s) THEN %s END", strings.Join(numbers, ", "), sql)
	f.OnlyWhere = fmt.Sprintf("opcode IN (%s)", strings.Join(names, ", "))
	return f
}
