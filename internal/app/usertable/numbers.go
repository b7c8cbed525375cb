package usertable

import (
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/csvfile"
	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// notation is a way to write numbers. A leading zero, as in 007, makes a name.
type notation struct {
	form  func() *regexp.Regexp
	plain *strings.Replacer
}

func newNotation(decimal, thousands string) notation {
	form := fmt.Sprintf(`^[-+]?((0|[1-9]\d*|[1-9]\d{0,2}([%[2]s\x{a0}\x{202f}]\d{3})+)([%[1]s]\d*)?|[%[1]s]\d+)([eE][-+]?\d{1,3})?( ?%%)?$`, decimal, thousands)
	return notation{pattern.Lazy(form), strings.NewReplacer(decimal, ".", thousands, "", "\u00a0", "", "\u202f", "", " ", "")}
}

var decimalPoint, decimalComma = newNotation(".", ","), newNotation(",", ".")

// parse returns an int64, a float64 or nil. A percentage is a fraction, as in a spreadsheet.
func (n notation) parse(text string) driver.Value {
	if !n.form().MatchString(text) {
		return nil
	}
	text, isPercentage := strings.CutSuffix(n.plain.Replace(text), "%")
	if whole, err := strconv.ParseInt(text, 10, 64); !isPercentage && !strings.ContainsAny(text, ".eE") {
		if err != nil { // a float would lose its last digits
			return nil
		}
		return whole
	}
	value, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return nil
	case isPercentage:
		return value / 100
	}
	return value
}

// noValue is what spreadsheets and scripts write for a number that they lack.
var noValue = []string{"", "-", "na", "n/a", "#n/a", "nan", "null", "none"}

// numberReader reads a file's numbers in the notation that the whole file shows.
type numberReader struct {
	file                   *csvfile.File
	rows                   []csvfile.Row
	showsPoint, showsComma bool // some cell can be read in only that one
}

func newNumberReader(file *csvfile.File, rows []csvfile.Row) *numberReader {
	r := &numberReader{file: file, rows: rows}
	for _, row := range rows {
		for _, text := range row.Cells {
			if strings.ContainsAny(text, ".,") {
				byPoint, byComma := decimalPoint.parse(text) != nil, decimalComma.parse(text) != nil
				// A version such as 1.300.200 is no evidence.
				r.showsPoint = r.showsPoint || byPoint && !byComma && strings.Contains(text, ".")
				r.showsComma = r.showsComma || byComma && !byPoint && strings.Contains(text, ",")
			}
		}
	}
	return r
}

func (r *numberReader) parse(text string) (value driver.Value, ambiguous bool) {
	byPoint, byComma := decimalPoint.parse(text), decimalComma.parse(text)
	switch {
	case byComma == nil || byComma == byPoint:
		return byPoint, false
	case byPoint == nil && (r.showsComma || strings.Contains(text, ",")), r.showsComma && !r.showsPoint:
		return byComma, false
	}
	return byPoint, byPoint != nil && (r.showsComma || !r.showsPoint && r.file.DecimalComma)
}

// read fills in a column if it holds numbers, and returns its type. Text among numbers is an error,
// as SQL holds text to be greater than any number.
func (r *numberReader) read(name string, column int, cells [][]driver.Value) (relation.Type, error) {
	values := make([]driver.Value, len(r.rows))
	numbers, whole := 0, true
	texts := map[string]bool{} // a word such as "timeout" counts once, however often it stands for a number
	var slip error
	for i, row := range r.rows {
		text := row.Cells[column]
		value, ambiguous := r.parse(text)
		switch {
		case value != nil:
			_, isWhole := value.(int64)
			values[i], numbers, whole = value, numbers+1, whole && isWhole
		case slices.Contains(noValue, strings.ToLower(text)):
			continue
		default:
			texts[text] = true
		}
		if slip == nil && ambiguous {
			slip = r.file.ErrorAt(row, fmt.Errorf("%s in %s could be read in two ways; write no mark for thousands, or another decimal", text, name))
		} else if slip == nil && value == nil {
			slip = r.file.ErrorAt(row, fmt.Errorf("%s holds numbers, but here %q; mend it, or pass --text %q", name, text, name))
		}
	}
	if numbers == 0 || numbers < len(texts) {
		return relation.String, nil
	}
	for i, value := range values {
		if n, isWhole := value.(int64); isWhole && !whole {
			value = float64(n) // or dividing by it would round
		}
		cells[i][column] = value
	}
	if whole {
		return relation.Integer, slip
	}
	return relation.Real, slip
}
