// Package advice finds comparisons in SQL that can never hold, and so would silently match nothing.
package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/vulkan/spelling"
)

// ImpossibleNames warns of each name that an enum column is compared with and can never hold.
// It leaves out aliases, which are wrong wherever they stand.
func ImpossibleNames(c *catalog.Catalog, script string, arguments map[string]string) (warnings []string) {
	for _, statement := range sqltext.Split(script) {
		for _, comparison := range sqltext.Comparisons(statement.SQL, isEnumName) {
			text := comparison.Value
			if comparison.Parameter {
				text = strings.Trim(arguments[text], "'")
			}
			if text == "" {
				continue
			}
			warning := judge(comparison.Column, text, namesIn(c, comparison.Tables, comparison.Column))
			if warning != "" && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	return warnings
}

// namesIn returns all that the column can hold in these tables, or nil if that is not known.
func namesIn(c *catalog.Catalog, tables []string, column string) (names []string) {
	for _, table := range tables {
		r := c.Find(table)
		if r == nil {
			return nil // the user's own may have any column
		}
		if !slices.ContainsFunc(r.Columns, func(candidate relation.Column) bool { return candidate.Name == column }) {
			continue
		}
		more := Vocabulary(table, column)
		if more == nil {
			return nil
		}
		names = append(names, more...)
	}
	return names
}

func judge(column, text string, names []string) string {
	_, notNumber := strconv.ParseUint(text, 10, 32) // a value that is newer than the tables goes by its number
	held := slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, text) })
	if names == nil || notNumber == nil || held || spelling.StoredName(text) != "" {
		return ""
	}
	warning := fmt.Sprintf("%s is never '%s'", column, text)
	if meant := meantBy(text, names); meant != "" {
		return warning + "; did you mean '" + meant + "'?"
	}
	const listable = 20
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) <= listable {
		return warning + "; it is one of " + strings.Join(names, ", ")
	}
	return warning
}

// meantBy prefers a name that lacks only a prefix or suffix, or has one too many, to one that is spelt alike.
func meantBy(text string, names []string) string {
	plain := func(s string) string { return strings.NewReplacer("_", "", " ", "").Replace(strings.ToLower(s)) }
	const shortest = 3
	typed := plain(text)
	var whole, part string
	for _, name := range names {
		candidate := plain(name)
		if len(typed) >= shortest && strings.Contains(candidate, typed) && (whole == "" || len(name) < len(whole)) {
			whole = name
		}
		if len(candidate) >= shortest && strings.Contains(typed, candidate) && len(name) > len(part) {
			part = name
		}
	}
	return cmp.Or(whole, suggest.Nearest(text, names), part)
}
