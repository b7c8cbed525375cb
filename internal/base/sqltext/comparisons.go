package sqltext

import (
	"slices"
	"strings"
)

// Comparison is a column that is tested for being equal, or not, to a string or a named parameter.
type Comparison struct {
	Column string
	// Tables lists what the column may belong to. It is empty if the statement defines the name itself.
	Tables []string
	// Value is the string, or with Parameter the parameter's name.
	Value     string
	Parameter bool
}

// words is a statement that can be indexed past its ends.
type words []word

func (all words) at(i int) word {
	if i < 0 || i >= len(all) {
		return word{text: ";"}
	}
	return all[i]
}

func (w word) isValue() bool { return strings.ContainsAny(w.text[:1], "':@$") }

// binds reports whether a neighbour makes a word part of a larger operand.
func (w word) binds() bool { return w.is("|", "+", "-", "*", "/", "%", "&", ">", "<") }

// Comparisons finds the plain comparisons of a statement with these lower-case columns.
func Comparisons(statement string, isColumn func(name string) bool) (found []Comparison) {
	all := words(wordsOf(statement))
	for i, w := range all {
		if !isColumn(w.name()) || all.at(i+1).is(".", "(") {
			continue
		}
		first, qualifier := i, ""
		if all.at(i - 1).is(".") {
			first, qualifier = i-2, all.at(i-2).name()
		}
		for _, value := range slices.Concat(all.comparedAfter(first, i), all.comparedBefore(first, i)) {
			c := Comparison{Column: w.name(), Tables: all.tablesOf(qualifier, w.name())}
			c.Value, c.Parameter = value.text[1:], value.text[0] != '\''
			if !c.Parameter {
				c.Value = unquote(value.text)
			}
			found = append(found, c)
		}
	}
	return found
}

// comparedAfter returns the values that follow the column, which runs from first to last.
func (all words) comparedAfter(first, last int) (values []word) {
	if all.at(first - 1).binds() {
		return nil
	}
	next := last + 1
	var operator string
	for ; all.at(next).is("=", "!", "<", ">", "IS", "NOT", "IN", "WHEN"); next++ {
		operator += strings.ToUpper(all[next].text)
	}
	alone := func(i int) bool { return all.at(i).isValue() && !all.at(i+1).binds() }
	switch operator {
	case "=", "==", "!=", "<>", "IS", "ISNOT":
		if alone(next) {
			values = append(values, all[next])
		}
	case "IN", "NOTIN":
		for i := next; all.at(i).is("(", ",") && alone(i+1); i += 2 {
			values = append(values, all[i+1])
		}
	case "WHEN":
		for i := last + 1; all.at(first-1).is("CASE") && !all.at(i).is("END", "CASE", ";"); i++ {
			if all[i].is("WHEN") && alone(i+1) {
				values = append(values, all[i+1])
			}
		}
	}
	return values
}

// comparedBefore returns the value of 'text' = column.
func (all words) comparedBefore(first, last int) []word {
	value := all.at(first - 2)
	if all.at(first-1).is("=") && value.isValue() && !all.at(first-3).binds() && !all.at(last+1).binds() {
		return []word{value}
	}
	return nil
}

func (all words) tablesOf(qualifier, column string) (tables []string) {
	var aliased []string
	for i, w := range all {
		if w.is("AS") && all.at(i+1).name() == column {
			return nil
		}
		if !all.isTable(i) {
			continue
		}
		tables = append(tables, w.name())
		alias := all.at(i + 1)
		if alias.is("AS") {
			alias = all.at(i + 2)
		}
		if qualifier == w.name() || qualifier == alias.name() {
			aliased = append(aliased, w.name())
		}
	}
	if aliased == nil || slices.ContainsFunc(aliased, all.definesTable) {
		return slices.DeleteFunc(tables, all.definesTable)
	}
	return aliased
}

// isTable reports whether a word names a table that is read.
func (all words) isTable(i int) bool {
	if all[i].is("(") || all.at(i+1).is("(") { // a subquery or a function
		return false
	}
	if !all.at(i - 1).is(",") {
		return all.at(i-1).is("FROM", "JOIN")
	}
	for before := i - 1; before >= 0 && all[before].depth >= all[i].depth; before-- {
		if all[before].depth == all[i].depth && all[before].is("FROM", "SELECT", "BY", "SET", "VALUES", "LIMIT", "RETURNING") {
			return all[before].is("FROM")
		}
	}
	return false
}

// definesTable reports whether a WITH clause defines the name, and leaves its columns' names as they are.
func (all words) definesTable(name string) bool {
	for i, w := range all {
		if w.name() == name && all.at(i+1).is("AS") && all.at(i+2).is("(", "NOT", "MATERIALIZED") {
			return true
		}
	}
	return false
}

func unquote(literal string) string {
	return strings.ReplaceAll(strings.TrimSuffix(literal[1:], "'"), "''", "'")
}
