package virtual

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"modernc.org/sqlite/vtab"

	"github.com/spvdb/spvdb/internal/db/relation"
)

// condition is a test with its argument. It passes every cell that could match, under any collation or affinity.
type condition struct {
	column   int
	form     form
	value    relation.Cell
	affinity affinity
	wanted   outcomes
	null     bool // NULL passes
	list     *list
}

type form uint8

const (
	byKey        form = iota // the value is as keyOf returns it, so an index can serve
	byPrefix                 // the value is in lower case
	byComparison             // the cell must stand to the value as wanted
	byList
)

var comparisons = map[vtab.ConstraintOp]outcomes{
	vtab.OpEQ: equal, vtab.OpIS: equal, vtab.OpNE: less | greater, vtab.OpISNOT: less | greater,
	vtab.OpLT: less, vtab.OpLE: less | equal, vtab.OpGT: greater, vtab.OpGE: greater | equal,
	vtab.OpISNULL: equal, vtab.OpISNOTNULL: less | greater,
}

func isPattern(op vtab.ConstraintOp) bool { return op == vtab.OpLIKE || op == vtab.OpGLOB }

func takesArgument(op vtab.ConstraintOp) bool { return op != vtab.OpISNULL && op != vtab.OpISNOTNULL }

// comparesNull reports whether the operator can be true of NULL.
func comparesNull(op vtab.ConstraintOp) bool {
	return op == vtab.OpIS || op == vtab.OpISNOT || !takesArgument(op)
}

// conditionOf returns false if the test can rule out no cell with certainty.
func conditionOf(r *relation.Relation, t test, argument vtab.Value) (condition, bool) {
	c := condition{column: t.Column, value: relation.CellOf(argument), affinity: affinityOf(r.Columns[t.Column].Type)}
	isText := c.value.Kind() == relation.TextKind
	switch c.wanted = comparisons[t.Op]; {
	case isPattern(t.Op):
		c.form, c.value = byPrefix, relation.StringCell(lowerASCII(literalPrefix(c.value.Text())))
		return c, isText && c.affinity == textAffinity && c.value.Text() != "" // LIKE reads a number as its digits
	case c.wanted == equal && (isText && isWord(c.value.Text()) || c.value.Kind() == relation.IntegerKind && c.affinity == numericAffinity):
		c.form, c.value = byKey, keyOf(c.value)
	default:
		c.form, c.null = byComparison, comparesNull(t.Op) && (argument == nil) == (c.wanted == equal)
	}
	return c, true
}

// list is the values of an IN.
type list struct {
	integers map[int64]bool
	words    map[string]bool // as keyOf spells them
	others   []relation.Cell
}

// listCondition returns false if the list is too slow to search.
func listCondition(r *relation.Relation, t test, values []vtab.Value) (condition, bool) {
	l := &list{integers: map[int64]bool{}, words: map[string]bool{}}
	for _, value := range values {
		switch cell := relation.CellOf(value); {
		case cell.Kind() == relation.IntegerKind:
			l.integers[cell.Int()] = true
		case cell.Kind() == relation.TextKind && isWord(cell.Text()):
			l.words[keyOf(cell).Text()] = true
		default:
			l.others = append(l.others, cell)
		}
	}
	const mostOthers = 64
	return condition{column: t.Column, form: byList, affinity: affinityOf(r.Columns[t.Column].Type), list: l}, len(l.others) <= mostOthers
}

func (l *list) mayHold(cell relation.Cell, column affinity) bool {
	found := false
	switch cell.Kind() {
	case relation.IntegerKind:
		found = l.integers[cell.Int()]
	case relation.RealKind:
		found = l.integers[int64(cell.Real())]
	case relation.TextKind:
		found = len(l.words) > 0 && l.words[keyOf(cell).Text()] || len(l.integers) > 0 && mayBeNumber(cell.Text())
	}
	return found || slices.ContainsFunc(l.others, func(value relation.Cell) bool { return compare(cell, value, column)&equal != 0 })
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
func (c *condition) passes(cell relation.Cell) bool {
	switch {
	case c.form == byKey && c.value.Kind() != relation.TextKind:
		return cell == c.value
	case c.form == byKey || c.form == byPrefix:
		return c.passesText(cell)
	case cell.Kind() == relation.IntegerKind && c.value.Kind() == relation.IntegerKind: // the commonest, made quick
		return outcomeOf(cmp.Compare(cell.Int(), c.value.Int()))&c.wanted != 0
	case isNull(cell):
		return c.null
	case c.form == byList:
		return c.list.mayHold(cell, c.affinity)
	case c.value.Kind() == relation.NullKind:
		return c.wanted != equal
	}
	return compare(cell, c.value, c.affinity)&c.wanted != 0
}

func (c *condition) passesText(cell relation.Cell) bool {
	text, wanted := cell.Text(), c.value.Text()
	if len(text) < len(wanted) {
		return false
	}
	for i := range len(wanted) {
		if lowerByte(text[i]) != wanted[i] {
			return false
		}
	}
	return c.form == byPrefix || strings.TrimRight(text[len(wanted):], " ") == ""
}
