// Package usertable makes a table of a user's CSV file, with numbers as numbers.
package usertable

import (
	"database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/manual"
	"github.com/spvdb/spvdb/internal/base/csvfile"
	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
)

// Table is a whole file.
type Table struct {
	relation.Relation // its name and columns
	Cells             [][]driver.Value

	path  string
	lines []int // of each row
	// numberLike names the columns of text that could be taken for numbers.
	numberLike []string
}

// maxColumns is well within what SQLite binds in one statement of many rows.
const maxColumns = 500

var plainName = pattern.Lazy(`^[A-Za-z]\w*$`)

func checkName(name string) error {
	lower := strings.ToLower(name)
	if !plainName().MatchString(name) || strings.HasPrefix(lower, "sqlite_") || strings.HasPrefix(lower, "spvdb_") {
		return fmt.Errorf("%q cannot name a table: use letters, digits and _, start with a letter, and not with sqlite_ or spvdb_", name)
	}
	if _, err := manual.FindRelation(name); err == nil {
		return fmt.Errorf("%s is one of spvdb's relations; give the table another name", name)
	}
	return nil
}

// Read reads a file. The columns in asText keep their text even where it looks like numbers.
func Read(name, path string, asText []string) (*Table, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	file, err := csvfile.Read(path)
	if err != nil {
		return nil, err
	}
	header, rows, err := file.Table(nil)
	if err != nil {
		return nil, err
	}
	t := &Table{Relation: relation.Relation{Name: name}, path: path}
	if err := t.nameColumns(header.Cells); err != nil {
		return nil, file.ErrorAt(header, err)
	}
	for _, row := range rows {
		t.Cells, t.lines = append(t.Cells, make([]driver.Value, len(t.Columns))), append(t.lines, row.Line)
	}
	numbers := newNumberReader(file, rows)
	for i := range t.Columns {
		c := &t.Columns[i]
		isText := slices.ContainsFunc(asText, func(name string) bool { return strings.EqualFold(name, c.Name) })
		if c.Type = textType(c.Name, rows, i); c.Type == relation.String && !isText {
			if c.Type, err = numbers.read(c.Name, i, t.Cells); err != nil {
				return nil, err
			}
			if c.Type == relation.String && looksNumeric(rows, i) {
				t.numberLike = append(t.numberLike, c.Name)
			}
		}
		for j, row := range rows {
			if text := row.Cells[i]; text != "" && (c.Type == relation.String || c.Type == relation.Name) {
				t.Cells[j][i] = text
			}
		}
	}
	return t, nil
}

// HasColumn goes by SQL's rule, in which case does not count.
func (t *Table) HasColumn(name string) bool {
	return slices.ContainsFunc(t.Columns, func(c relation.Column) bool { return strings.EqualFold(c.Name, name) })
}

func (t *Table) nameColumns(names []string) error {
	if len(names) > maxColumns {
		return fmt.Errorf("it has %d columns, and the limit is %d", len(names), maxColumns)
	}
	taken := catalog.Names{}
	for i, name := range names {
		if name == "" {
			name = "column" + strconv.Itoa(i+1)
		}
		if taken.Has(name) || strings.ContainsRune(name, 0) {
			return fmt.Errorf("%q cannot name a second column, or one in SQL", name)
		}
		taken.Add(name)
		t.Columns = append(t.Columns, relation.Column{Name: name})
	}
	return nil
}

var (
	hashName = pattern.Lazy(`(?i)(hash|sha\d*|blake3|fossilize)$`)
	hexHash  = pattern.Lazy(`^[0-9a-fA-F]{16,}$`)
	digits   = pattern.Lazy(`^\d{1,19}$`)
	quantity = pattern.Lazy(`^[-+−]?\d[\d.,]* ?\pL{0,6}$`)
)

// looksNumeric reports whether most of a column's values are such as "12 ms" or "08".
func looksNumeric(rows []csvfile.Row, column int) bool {
	lead := 0
	for _, row := range rows {
		if text := row.Cells[column]; quantity().MatchString(text) {
			lead++
		} else if text != "" {
			lead--
		}
	}
	return lead > 0
}

// textType is Name for hashes, which compare in any case and may happen to be all digits, and else String.
func textType(name string, rows []csvfile.Row, column int) relation.Type {
	allHex, allNumbers := true, true
	for _, row := range rows {
		if text := row.Cells[column]; text != "" {
			allHex, allNumbers = allHex && hexHash().MatchString(text), allNumbers && digits().MatchString(text)
		}
	}
	if hashName().MatchString(name) || allHex && !allNumbers {
		return relation.Name
	}
	return relation.String
}
