package spvparse

import (
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
)

// Kind is the type of an operand.
type Kind uint16

// Shape is how an operand kind is encoded.
type Shape uint8

// The shapes.
const (
	ShapeID Shape = iota
	ShapeLiteral
	ShapeEnum
	ShapeMask
	ShapePair
)

// KindSpec describes an operand kind.
type KindSpec struct {
	Name          string
	Shape         Shape
	ExtSet        string          // the extended set that defines it; empty for the core grammar
	Parts         []Kind          // of a pair
	Enumerants    []EnumerantSpec // of an enum or mask, by rising value
	hasParameters bool
}

// EnumerantSpec describes one value of an enum or one bit of a mask.
type EnumerantSpec struct {
	Name       string
	Value      uint32
	Aliases    []string
	Parameters []OperandSpec
	Availability
}

// Kinds yields every operand kind of the grammars.
func Kinds() iter.Seq[Kind] {
	return func(yield func(Kind) bool) {
		for k := KindUnknown + 1; int(k) < len(kindSpecs) && yield(k); k++ {
		}
	}
}

// Spec returns the kind's grammar entry.
func (k Kind) Spec() *KindSpec { return &kindSpecs[k] }

func (k Kind) String() string { return kindSpecs[k].Name }

// IsID reports whether operands of this kind are ids.
func (k Kind) IsID() bool { return kindSpecs[k].Shape == ShapeID }

// Enumerant returns the entry for value, or nil when it is newer than the tables.
func (k Kind) Enumerant(value uint32) *EnumerantSpec {
	list := kindSpecs[k].Enumerants
	if uint64(value) < uint64(len(list)) && list[value].Value == value { // the common values have no gaps
		return &list[value]
	}
	i := sort.Search(len(list), func(i int) bool { return list[i].Value >= value })
	if i == len(list) || list[i].Value != value {
		return nil
	}
	return &list[i]
}

// Lookup returns the entry with this name or alias, in any letter case, or nil.
func (k Kind) Lookup(name string) *EnumerantSpec {
	matches := func(candidate string) bool { return strings.EqualFold(candidate, name) }
	list := kindSpecs[k].Enumerants
	for i := range list {
		if matches(list[i].Name) || slices.ContainsFunc(list[i].Aliases, matches) {
			return &list[i]
		}
	}
	return nil
}

// Enumerants yields what a word of this kind selects: an enum's one value, or each set bit of a
// mask from the lowest up. The entry is nil for a value newer than the tables.
func (k Kind) Enumerants(word uint32) iter.Seq2[uint32, *EnumerantSpec] {
	return func(yield func(uint32, *EnumerantSpec) bool) {
		if kindSpecs[k].Shape != ShapeMask {
			yield(word, k.Enumerant(word))
			return
		}
		for rest := word; rest != 0 && yield(rest&-rest, k.Enumerant(rest&-rest)); rest &= rest - 1 {
		}
	}
}

// Format names a word of an enum or mask kind, such as "Float64" or "Bias|ConstOffset".
// A value newer than the tables is its decimal number.
func (k Kind) Format(word uint32) string {
	if kindSpecs[k].Shape != ShapeMask || word&(word-1) == 0 {
		if e := k.Enumerant(word); e != nil {
			return e.Name
		}
		if word == 0 && kindSpecs[k].Shape == ShapeMask {
			return "None"
		}
		return strconv.FormatUint(uint64(word), 10)
	}
	var names []string
	for bit := range k.Enumerants(word) {
		names = append(names, k.Format(bit))
	}
	return strings.Join(names, "|")
}
