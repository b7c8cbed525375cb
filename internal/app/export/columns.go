package export

import (
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/columnar"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// encoding is the Parquet columns that stand for one column of a relation, and how cells get there.
type encoding struct {
	fields []columnar.Field
	add    func(to []*columnar.Column, cells []relation.Cell)
}

func encodingOf(r *relation.Relation, c relation.Column) encoding {
	as := func(typ columnar.Type) []columnar.Field { return []columnar.Field{{Name: c.Name, Type: typ}} }
	hasBits := slices.ContainsFunc(r.Columns, func(c relation.Column) bool { return c.Name == "bits" })
	switch {
	case c.Name == relation.ModuleID.Name:
		return encoding{as(columnar.Text), addTexts}
	case c.Type == relation.Integer || c.Type == relation.Boolean:
		return encoding{as(columnar.Int64), addIntegers}
	case c.Type == relation.Mixed && hasBits:
		return encoding{as(columnar.Double), addNearestDoubles}
	case c.Type == relation.Mixed:
		text := columnar.Field{Name: c.Name + "_text", Type: columnar.Text}
		return encoding{append(as(columnar.Double), text), addDoublesAndTexts}
	}
	return encoding{as(columnar.Text), addTexts}
}

func addIntegers(to []*columnar.Column, cells []relation.Cell) {
	for _, cell := range cells {
		if cell.Kind() == relation.NullKind {
			to[0].AddNull()
		} else {
			to[0].AddInt64(cell.Int())
		}
	}
}

func addTexts(to []*columnar.Column, cells []relation.Cell) {
	for _, cell := range cells {
		if cell.Kind() == relation.NullKind {
			to[0].AddNull()
		} else {
			to[0].AddText(cell.Text())
		}
	}
}

// addNumber adds NULL for a cell that holds no number.
func addNumber(to *columnar.Column, cell relation.Cell) {
	switch cell.Kind() {
	case relation.IntegerKind:
		to.AddDouble(float64(cell.Int()))
	case relation.RealKind:
		to.AddDouble(cell.Real())
	default:
		to.AddNull()
	}
}

// addNearestDoubles is for mixed values whose exact bits are in another column.
func addNearestDoubles(to []*columnar.Column, cells []relation.Cell) {
	for _, cell := range cells {
		if cell.Kind() == relation.TextKind {
			if f, err := strconv.ParseFloat(cell.Text(), 64); err == nil {
				cell = relation.RealCell(f)
			}
		}
		addNumber(to[0], cell)
	}
}

// addDoublesAndTexts keeps as text what a double cannot hold. A string is no number, whatever it spells.
func addDoublesAndTexts(to []*columnar.Column, cells []relation.Cell) {
	const largestExact = 1 << 53
	doubles, texts := to[0], to[1]
	for _, cell := range cells {
		addNumber(doubles, cell)
		switch n := cell.Int(); {
		case cell.Kind() == relation.TextKind:
			texts.AddText(cell.Text())
		case cell.Kind() == relation.IntegerKind && (n < -largestExact || n > largestExact):
			texts.AddText(strconv.FormatInt(n, 10))
		default:
			texts.AddNull()
		}
	}
}
