// Package maybe holds values that may be unknown, so that no zero stands in for a missing fact.
package maybe

import (
	"encoding/json"
	"fmt"
	"math"
)

// Value is a T, or unknown. The zero Value is unknown.
type Value[T any] struct {
	V     T
	Known bool
}

// Of returns v as a known value.
func Of[T any](v T) Value[T] { return Value[T]{v, true} }

// If returns v, known only when ok.
func If[T any](v T, ok bool) Value[T] {
	if !ok {
		return Value[T]{}
	}
	return Of(v)
}

// String returns the value as text, or "?" when it is unknown.
func (v Value[T]) String() string {
	if !v.Known {
		return "?"
	}
	return fmt.Sprint(v.V)
}

// MarshalJSON writes null for an unknown value.
func (v Value[T]) MarshalJSON() ([]byte, error) {
	if !v.Known {
		return []byte("null"), nil
	}
	return json.Marshal(v.V)
}

// Int is a count, size or offset. Arithmetic on one that is unknown, or that overflows, is unknown.
type Int = Value[int64]

// Number returns n as a known Int.
func Number[N ~int | ~int64 | ~uint32 | ~uint16](n N) Int { return Of(int64(n)) }

// Add returns a+b, for values that are not negative.
func Add(a, b Int) Int { return If(a.V+b.V, a.Known && b.Known && a.V <= math.MaxInt64-b.V) }

// Mul returns a×b, for values that are not negative.
func Mul(a, b Int) Int {
	return If(a.V*b.V, a.Known && b.Known && (b.V == 0 || a.V <= math.MaxInt64/b.V))
}

// Max returns the greater of a and b.
func Max(a, b Int) Int { return If(max(a.V, b.V), a.Known && b.Known) }

// RoundUp returns the least multiple of step that is at least a.
func RoundUp(a Int, step int64) Int {
	if step <= 1 || a.V%step == 0 {
		return a
	}
	return Add(a, Of(step-a.V%step))
}
