package virtual_test

import (
	"database/sql/driver"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/relation"
)

type table struct {
	name    string
	columns []relation.Column
	rows    [][]driver.Value
}

// source is a table in a FROM clause.
type source struct {
	table
	alias string
}

// column is a column of a source.
type column struct {
	source
	index int
}

func (c column) String() string     { return c.alias + "." + c.columns[c.index].Name }
func (c column) typ() relation.Type { return c.columns[c.index].Type }

// generator makes SQL that leans towards the plans which spvdb chooses for itself.
type generator struct {
	*rand.Rand
	tables  []table
	aliases int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) source() source {
	name := pick(g, "instructions", "instructions", "instructions", "opcode_counts", "constants", "operands", pick(g, g.tables...).name, pick(g, g.tables...).name)
	g.aliases++
	i := slices.IndexFunc(g.tables, func(t table) bool { return t.name == name })
	return source{g.tables[i], fmt.Sprint("t", g.aliases)}
}

func (g *generator) column(sources ...source) column {
	s := pick(g, sources...)
	favourite := pick(g, "module_id", "opcode", "opcode", "ext_op", "result_id", "value", "")
	if i := slices.IndexFunc(s.columns, func(c relation.Column) bool { return c.Name == favourite }); i >= 0 {
		return column{s, i}
	}
	return column{s, g.IntN(len(s.columns))}
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// cell returns a value that the column holds, and NULL seldom.
func (g *generator) cell(c column) (value driver.Value) {
	for try := 0; try < 20 && value == nil; try++ {
		value = pick(g, c.rows...)[c.index]
	}
	return value
}

// literal spells a value, often in another case or type.
func (g *generator) literal(value driver.Value) string {
	text := render.Text(value)
	switch value.(type) {
	case int64:
		return pick(g, text, text, text, text, text+".0", quote(text), quote(text+".0"), text+".5", "-"+strings.TrimPrefix(text, "-"), "NULL")
	case float64:
		return pick(g, text, text, quote(text))
	case string:
		same := quote(text)
		return pick(g, same, same, same, strings.ToLower(same), quote(text+" "), "CAST("+same+" AS BLOB)", "CAST("+same+" AS REAL)", "NULL")
	}
	return "NULL"
}

func (g *generator) collation() string {
	return pick(g, "", "", "", "", "", " COLLATE BINARY", " COLLATE NOCASE", " COLLATE RTRIM")
}

func (g *generator) test(sources []source) string {
	c := g.column(sources...)
	value := g.cell(c)
	switch g.IntN(9) {
	case 0:
		list := []string{g.literal(value), g.literal(value), g.literal(g.cell(c))}
		return fmt.Sprintf("%s%s %s (%s)", c, g.collation(), pick(g, "IN", "IN", "IN", "NOT IN"), strings.Join(list, ", "))
	case 1:
		text := []rune(render.Text(value))
		prefix := string(text[:g.IntN(len(text)+1)])
		return fmt.Sprint(c, pick(g, " LIKE "+quote(strings.ToLower(prefix)+"%"), " GLOB "+quote(prefix+"*"), " NOT LIKE "+quote(prefix+"_%")))
	case 2:
		return fmt.Sprint(c, pick(g, " IS NULL", " IS NOT NULL", " IS "+g.literal(value), " IS NOT "+g.literal(value)))
	case 3:
		return fmt.Sprint(c, pick(g, " < ", " <= ", " > ", " >= ", " <> "), g.literal(value), g.collation())
	case 5:
		return fmt.Sprint(c, " BETWEEN ", g.literal(value), " AND ", g.literal(g.cell(g.column(sources...))))
	case 4:
		return fmt.Sprint(g.literal(value), " = ", c)
	}
	return fmt.Sprint(c, " = ", g.literal(value), g.collation())
}

// condition nests no deeper than depth.
func (g *generator) condition(sources []source, depth int) string {
	if depth == 0 {
		return g.test(sources)
	}
	switch g.IntN(8) {
	case 0, 1:
		return "(" + g.condition(sources, depth-1) + " OR " + g.condition(sources, depth-1) + ")"
	case 2:
		return g.condition(sources, depth-1) + " AND " + g.condition(sources, depth-1)
	case 3:
		inner := g.source()
		return fmt.Sprintf("%s (SELECT 1 FROM %s WHERE %s)", pick(g, "EXISTS", "NOT EXISTS"), inner.from(), g.link(sources, inner))
	case 4:
		inner := g.source()
		outer, selected := g.pair(sources, inner)
		return fmt.Sprintf("%s %s (SELECT %s FROM %s WHERE %s)", outer, pick(g, "IN", "IN", "NOT IN"), selected, inner.from(), g.test([]source{inner}))
	}
	return g.test(sources)
}

func (s source) from() string { return s.name + " " + s.alias }

// pair returns two columns, which are mostly of one type.
func (g *generator) pair(left []source, right source) (a, b column) {
	for range 4 {
		a, b = g.column(left...), g.column(right)
		if a.typ() == b.typ() {
			break
		}
	}
	return a, b
}

func (g *generator) link(left []source, right source) string {
	sameModule := pick(g, left...).alias + ".module_id = " + right.alias + ".module_id"
	a, b := g.pair(left, right)
	equal := fmt.Sprint(a, pick(g, " = ", " = ", " IS "), b, g.collation())
	return pick(g, sameModule+" AND "+equal, sameModule+" AND "+equal, equal+" AND "+g.test(left), sameModule+" AND "+g.test(left))
}

// query also says whether the order of its rows is certain.
func (g *generator) query() (query string, ordered bool) {
	sources := []source{g.source()}
	from := sources[0].from()
	if g.oneIn(4) {
		from = fmt.Sprintf("(SELECT * FROM %s WHERE %s) %s", from, g.test(sources), sources[0].alias)
	}
	for range pick(g, 0, 0, 0, 1, 1, 1, 1, 2) {
		next := g.source()
		on := g.link(sources, next)
		if len(sources) > 1 { // keeps the result small
			on += fmt.Sprintf(" AND %s = %s", column{sources[1], 1}, column{next, 1})
		}
		from += fmt.Sprintf(" %s JOIN %s ON %s", pick(g, "INNER", "CROSS", "LEFT", "RIGHT", "FULL"), next.from(), on)
		sources = append(sources, next)
	}
	if !g.oneIn(3) {
		from += " WHERE " + g.condition(sources, 2)
	}
	c, other := g.column(sources...), g.column(sources...)
	// Equal values of a mixed column, or of one that ignores case, can differ, and any may stand for its group.
	exact := c.typ() == relation.Integer || c.typ() == relation.Opcode
	direction := pick(g, "", " DESC", " COLLATE BINARY", " NULLS LAST")
	switch shape := g.IntN(6); {
	case shape == 0:
		return "SELECT count(*) FROM " + from, true
	case shape == 1 && exact:
		return fmt.Sprintf("SELECT %s, count(*), count(%s) FROM %s GROUP BY 1 ORDER BY 1%s", c, other, from, direction), true
	case shape == 2 && exact:
		return fmt.Sprintf("SELECT %s%s FROM %s ORDER BY %[2]s%[4]s LIMIT %d OFFSET %d",
			pick(g, "", "DISTINCT "), c, from, direction, 1+g.IntN(40), g.IntN(3)), true
	case shape == 3 && exact:
		return fmt.Sprintf("SELECT min(%s), max(%[1]s), count(DISTINCT %[1]s) FROM %s", c, from), true
	}
	return fmt.Sprintf("SELECT %s, %s FROM %s", c, other, from), false
}
