package sqlite

import (
	"fmt"
	"slices"
	"strings"

	modernc "modernc.org/sqlite"

	"github.com/spvdb/spvdb/internal/base/sqltext"
)

type describer interface {
	ColumnInfo(query string) ([]modernc.ColumnInfo, error)
}

func isDate(column modernc.ColumnInfo) bool {
	return slices.Contains([]string{"DATE", "DATETIME", "TIMESTAMP"}, strings.ToUpper(column.DeclType))
}

// WithDatesAsText returns a statement that gives the same rows, with text as it is stored. The
// driver parses the text of a column that is declared as a date, and has no switch for that.
// A unary plus changes no value, and takes the declared type away.
func (c *Conn) WithDatesAsText(statement string) string {
	var columns []modernc.ColumnInfo
	err := c.SQL.Raw(func(conn any) (err error) {
		columns, err = conn.(describer).ColumnInfo(statement)
		return err
	})
	if err != nil || !slices.ContainsFunc(columns, isDate) {
		return statement // running it reports what is wrong
	}
	if head, items := sqltext.Returning(statement); items != nil {
		return head + " " + strings.Join(returningText(items, columns), ", ")
	}
	inner := make([]string, len(columns))
	outer := make([]string, len(columns))
	for i, column := range columns {
		inner[i] = fmt.Sprint("c", i)
		outer[i] = "+" + inner[i] + " AS " + Quote(column.Name)
	}
	return fmt.Sprintf("WITH _dated (%s) AS (%s\n) SELECT %s FROM _dated",
		strings.Join(inner, ", "), statement, strings.Join(outer, ", "))
}

// returningText rewrites the items of a RETURNING clause, which cannot be made a subquery.
func returningText(items []sqltext.Item, columns []modernc.ColumnInfo) (rewritten []string) {
	stars := 0
	for _, item := range items {
		if item.SQL == "*" {
			stars++
		}
	}
	perStar := (len(columns) - len(items) + stars) / max(stars, 1)
	for _, item := range items {
		next := columns[len(rewritten):]
		switch {
		case item.SQL == "*":
			for _, column := range next[:perStar] {
				rewritten = append(rewritten, "+"+Quote(column.Name)+" AS "+Quote(column.Name))
			}
		case !isDate(next[0]):
			rewritten = append(rewritten, item.SQL)
		case item.Aliased:
			rewritten = append(rewritten, "+"+item.SQL)
		default:
			rewritten = append(rewritten, "+"+item.SQL+" AS "+Quote(next[0].Name))
		}
	}
	return rewritten
}
