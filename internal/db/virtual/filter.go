package virtual

import (
	"strings"
	"unicode/utf8"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/relation"
)

// condition is a test with its argument. A table is told neither the collation nor the affinity of
// a comparison, so a condition passes every cell that could match under any of them.
type condition struct {
	column   int
	isPrefix bool
	value    relation.Cell // as keyOf returns it, or the prefix in lower case
}

// conditionOf returns false if the test can rule out no cell with certainty.
func conditionOf(r *relation.Relation, t test, argument vtab.Value) (condition, bool) {
	typ := r.Columns[t.Column].Type
	holdsIntegers := typ == relation.Integer || typ == relation.Boolean
	switch value := argument.(type) {
	case int64:
		return condition{column: t.Column, value: relation.IntCell(value)}, holdsIntegers && t.Op == vtab.OpEQ
	case string:
		if t.Op == vtab.OpEQ {
			return condition{column: t.Column, value: keyOf(relation.StringCell(value))}, isWord(value)
		}
		prefix := literalPrefix(value)
		holdsText := !holdsIntegers && typ != relation.Mixed // LIKE reads a number as its digits
		return condition{t.Column, true, relation.StringCell(lowerASCII(prefix))}, holdsText && prefix != ""
	}
	return condition{}, false
}

// isWord reports whether text can equal nothing but text. Digits may turn into a number, an
// infinite real into "Inf", and NOCASE compares nothing after a zero byte.
func isWord(text string) bool {
	lower := lowerASCII(text)
	startsWithLetter := lower != "" && lower[0] >= 'a' && lower[0] <= 'z'
	return startsWithLetter && !strings.HasPrefix(lower, "inf") && !strings.Contains(lower, "\x00")
}

// literalPrefix returns the start of a LIKE or GLOB pattern that matches only itself, case aside.
func literalPrefix(pattern string) string {
	end := strings.IndexFunc(pattern, func(r rune) bool { return r >= utf8.RuneSelf || strings.ContainsRune("%_*?[\x00", r) })
	if end < 0 {
		return pattern
	}
	return pattern[:end]
}

// keyOf returns one cell for all those that any of SQLite's collations holds to be equal.
func keyOf(cell relation.Cell) relation.Cell {
	if cell.Kind() != relation.TextKind {
		return cell
	}
	return relation.StringCell(lowerASCII(strings.TrimRight(cell.Text(), " ")))
}

func lowerByte(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + ('a' - 'A')
	}
	return b
}

// lowerASCII folds case as SQLite does, and keeps every byte in its place.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, b := range lower {
		lower[i] = lowerByte(b)
	}
	return string(lower)
}

// passes takes a cell as users see it.
func (c condition) passes(cell relation.Cell) bool {
	if c.value.Kind() != relation.TextKind {
		return cell == c.value
	}
	text, wanted := cell.Text(), c.value.Text()
	if len(text) < len(wanted) {
		return false
	}
	for i := range len(wanted) {
		if lowerByte(text[i]) != wanted[i] {
			return false
		}
	}
	return c.isPrefix || strings.TrimRight(text[len(wanted):], " ") == ""
}
