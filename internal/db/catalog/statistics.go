package catalog

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/db/relation"
)

const (
	// TypicalModules is the size of corpus that the planner is told about.
	TypicalModules = 100_000
	// KeyValues is how many values a column of a key has, among the rows that share the columns before it.
	KeyValues = 40
)

// statistic is a row of sqlite_stat1.
type statistic struct {
	table, index string
	counts       []int // of rows: in all, and sharing each prefix of the index
}

// statistics describes a typical corpus to the query planner. ANALYZE would take a fifth of an
// ingest's time, and fixed figures give every database the same, tested plans.
func (l *Layout) statistics() []string {
	all := []statistic{
		{"_file_rows", "_file_rows_by_input", []int{TypicalModules, 1}},
		{"_file_rows", "_file_rows_by_module", []int{TypicalModules, 1}},
		{"_file_rows", "_file_rows_by_path", []int{TypicalModules, 1}},
		{"_roots", "_roots_by_label", []int{KeyValues, 1}},
		{"_opcodes", "sqlite_autoindex__opcodes_1", []int{1000, 1}},
		{"_ids", "", []int{TypicalModules}},
	}
	for _, r := range l.Stored() {
		if r.PerModule() {
			all = append(all, l.moduleStatistics(r)...)
		} else {
			all = append(all, l.staticStatistics(r)...)
		}
	}
	rows := make([]string, len(all))
	for i, s := range all {
		rows[i] = fmt.Sprintf("('%s', nullif('%s', ''), '%s')", s.table, s.index, strings.Trim(fmt.Sprint(s.counts), "[]"))
	}
	return []string{
		"ANALYZE sqlite_schema", // makes sqlite_stat1, and on the second call reads it
		"DELETE FROM sqlite_stat1 WHERE tbl IN ('_file_rows', '_roots', '_opcodes', '_ids')",
		"INSERT INTO sqlite_stat1 VALUES " + strings.Join(rows, ", "),
		"ANALYZE sqlite_schema",
	}
}

func (l *Layout) staticStatistics(r *relation.Relation) []statistic {
	table, rows := l.Table(r), r.StaticRows().Len
	all := []statistic{{table, "", []int{rows}}}
	for _, index := range r.Indexes {
		all = append(all, statistic{table, indexName(r, index), []int{rows, 1}})
	}
	return all
}

func (l *Layout) moduleStatistics(r *relation.Relation) []statistic {
	table, perModule := l.Table(r), max(r.Typical, 1)
	key := statistic{table, "", []int{TypicalModules}}
	if len(r.Key) > 0 {
		counts := []int{TypicalModules * perModule, perModule}
		for i := 1; i < len(r.Key); i++ {
			counts = append(counts, counts[i]/KeyValues+1)
		}
		key = statistic{table, table, append(counts, 1)}
	}
	all := []statistic{key}
	for _, index := range r.Indexes {
		counts := append([]int{TypicalModules * perModule}, index.Matches...)
		all = append(all, statistic{table, indexName(r, index), counts})
	}
	return all
}
