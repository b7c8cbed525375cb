package verdict

import (
	"fmt"
	"strings"
)

// ByCause groups the lines that have one rule, severity and origin, such as the samples after one return.
// Each group is where its first line was.
func (r *Result) ByCause(lines []LineFinding) (groups [][]LineFinding) {
	indexes := map[string]int{}
	for _, line := range lines {
		key := r.causeKeyOf(line)
		if index, seen := indexes[key]; seen && key != "" {
			groups[index] = append(groups[index], line)
			continue
		}
		indexes[key] = len(groups)
		groups = append(groups, []LineFinding{line})
	}
	return groups
}

// causeKeyOf is empty for a line that has no origin.
func (r *Result) causeKeyOf(line LineFinding) string {
	var key strings.Builder
	for _, f := range line.Origins() {
		site := *f.Site
		site.Place = f.Origin.Place
		fmt.Fprintln(&key, line.Severity, f.Origin.Text, r.lineKeyOf(Finding{f.File, f.Problem, &site}))
		if site.SourceLine == 0 || site.SourceFile == "" && site.SourceText == "" {
			fmt.Fprintln(&key, f.Label, f.Root, f.Path, f.Entry, f.Pipeline, site.Position)
		}
	}
	return key.String()
}

// Pipelines returns the pipelines whose specialization brings on the finding of a line, if it needs one.
func (l LineFinding) Pipelines() (names []string) {
	for _, f := range l.distinct(func(f Finding) string { return f.Pipeline }) {
		if f.Pipeline != "" {
			names = append(names, f.Pipeline)
		}
	}
	return names
}
