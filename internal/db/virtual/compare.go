package virtual

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/db/relation"
)

// A table is told neither the collation nor the affinity of a comparison. So this file gives every
// outcome that SQLite's rules allow under any of them; for most values that is one.

// outcomes is a set of the ways in which a cell can stand to a value.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	anyOutcome = less | equal | greater
)

func outcomeOf(order int) outcomes { return less << (cmp.Compare(order, 0) + 1) }

// affinity is that of a column.
type affinity uint8

const (
	noAffinity affinity = iota
	numericAffinity
	textAffinity
)

func affinityOf(t relation.Type) affinity {
	switch t {
	case relation.Integer, relation.Boolean:
		return numericAffinity
	case relation.Mixed, relation.Bytes:
		return noAffinity
	}
	return textAffinity
}

func isNumber(c relation.Cell) bool {
	return c.Kind() == relation.IntegerKind || c.Kind() == relation.RealKind
}

// isNull takes in NaN, which SQLite stores as NULL.
func isNull(c relation.Cell) bool {
	return c.Kind() == relation.NullKind || c.Kind() == relation.RealKind && math.IsNaN(c.Real())
}

// mayBeNumber reports whether numeric affinity might turn the text into one.
func mayBeNumber(text string) bool {
	return text != "" && (text[0] <= ' ' || text[0] >= '+' && text[0] <= '9')
}

// compare takes two cells that are not NULL.
func compare(cell, value relation.Cell, column affinity) outcomes {
	switch {
	case isNumber(cell) && isNumber(value):
		return compareNumbers(cell, value)
	case cell.Kind() == relation.BlobKind || value.Kind() == relation.BlobKind:
		if cell.Kind() != value.Kind() {
			return outcomeOf(cmp.Compare(cell.Kind(), value.Kind()))
		}
		return outcomeOf(strings.Compare(cell.Text(), value.Text()))
	case isNumber(cell):
		return compareNumberWithText(cell, value.Text(), column)
	case isNumber(value):
		return compareTextWithNumber(cell.Text(), value, column)
	}
	found := compareTexts(cell.Text(), value.Text())
	switch cellMay, valueMay := mayBeNumber(cell.Text()), mayBeNumber(value.Text()); {
	case cellMay && valueMay:
		return anyOutcome
	case cellMay:
		return found | less
	case valueMay:
		return found | greater
	}
	return found
}

func compareNumbers(a, b relation.Cell) outcomes {
	if a.Kind() == relation.IntegerKind && b.Kind() == relation.IntegerKind {
		return outcomeOf(cmp.Compare(a.Int(), b.Int()))
	}
	x, y := asReal(a), asReal(b)
	if x == y && math.Abs(x) >= 1<<53 { // the integer may have been rounded
		return anyOutcome
	}
	return outcomeOf(cmp.Compare(x, y))
}

func asReal(c relation.Cell) float64 {
	if c.Kind() == relation.IntegerKind {
		return float64(c.Int())
	}
	return c.Real()
}

func compareNumberWithText(cell relation.Cell, text string, column affinity) outcomes {
	if !mayBeNumber(text) {
		if cell.Kind() == relation.RealKind && math.IsInf(cell.Real(), 0) { // which is "Inf" as text
			return anyOutcome
		}
		return less
	}
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil:
		return anyOutcome
	case column == numericAffinity:
		return compareNumbers(cell, relation.IntCell(n))
	}
	return compareNumbers(cell, relation.IntCell(n)) | less
}

func compareTextWithNumber(text string, number relation.Cell, column affinity) outcomes {
	switch {
	case mayBeNumber(text) || column == textAffinity && number.Kind() == relation.RealKind && math.IsInf(number.Real(), 0):
		return anyOutcome
	case column == textAffinity && (text == "" || text[0] < '+'): // as text it is before any number's
		return less | greater
	}
	return greater
}

// compareTexts goes by BINARY, RTRIM and NOCASE.
func compareTexts(a, b string) outcomes {
	found := outcomeOf(strings.Compare(a, b)) | outcomeOf(strings.Compare(strings.TrimRight(a, " "), strings.TrimRight(b, " ")))
	for i := range min(len(a), len(b)) {
		if a[i] == 0 { // NOCASE compares nothing after it
			return anyOutcome
		}
		if x, y := lowerByte(a[i]), lowerByte(b[i]); x != y {
			return found | outcomeOf(cmp.Compare(x, y))
		}
	}
	return found | outcomeOf(cmp.Compare(len(a), len(b)))
}
