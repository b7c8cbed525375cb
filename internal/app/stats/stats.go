// Package stats summarises a corpus.
package stats

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// Stats is the overview. Bars count files.
type Stats struct {
	Files        int      `json:"files"`
	Modules      int      `json:"modules"`
	Bytes        int64    `json:"bytes"`
	Instructions int64    `json:"instructions"`
	Unreadable   int      `json:"unreadable"`
	DebugInfo    int      `json:"with_debug_info"`
	Lean         bool     `json:"lean"`
	Roots        []string `json:"roots"`
	Charts       []Chart  `json:"charts"`
}

// Chart is one breakdown.
type Chart struct {
	Key   string `json:"-"`
	Title string `json:"title"`
	Bars  []Bar  `json:"bars"`
}

// Bar is one value of a breakdown.
type Bar struct {
	Name  string `json:"name"`
	Files int    `json:"files"`
}

// These SQL expressions name the bar that a row of modules, or of entry_points, counts in.
const (
	SizeBand = `CASE WHEN module_size < 1024 THEN 'under 1 KiB' WHEN module_size < 4096 THEN '1 to 4 KiB'
		WHEN module_size < 16384 THEN '4 to 16 KiB' WHEN module_size < 65536 THEN '16 to 64 KiB' ELSE '64 KiB and up' END`
	StageName = `coalesce(stage, 'graph')`
)

// These SQL expressions list the bars that a row f of files counts in, with commas between them.
const (
	StageList      = `coalesce((SELECT group_concat(DISTINCT ` + StageName + `) FROM entry_points e WHERE e.module_id = f.module_id), '')`
	CapabilityList = `coalesce((SELECT group_concat(capability) FROM capabilities c WHERE c.module_id = f.module_id AND capability <> 'Shader'), '')`
)

// ModulesInBar has SQL for the modules of a bar, by the key of its chart. Its one argument is the bar's name.
var ModulesInBar = map[string]string{
	"stage":      `SELECT module_id FROM entry_points WHERE ` + StageName + ` = ? COLLATE NOCASE`,
	"compiler":   `SELECT module_id FROM modules WHERE generator = ?`,
	"capability": `SELECT module_id FROM capabilities WHERE capability = ?`,
	"version":    `SELECT module_id FROM modules WHERE spirv_version = ?`,
	"size":       `SELECT module_id FROM modules WHERE ` + SizeBand + ` = ?`,
}

var charts = []struct{ key, title, query string }{
	{"stage", "Stages", `SELECT name, count(*) AS files
		FROM (SELECT DISTINCT module_id, ` + StageName + ` AS name FROM entry_points) JOIN files USING (module_id)
		GROUP BY 1 ORDER BY 2 DESC, 1`},
	{"compiler", "Compilers", `SELECT generator AS name, count(*) AS files
		FROM files JOIN modules USING (module_id) GROUP BY 1 ORDER BY 2 DESC, 1`},
	{"capability", "Capabilities", `SELECT capability AS name, count(*) AS files
		FROM capabilities JOIN files USING (module_id) WHERE capability <> 'Shader' GROUP BY 1 ORDER BY 2 DESC, 1`},
	{"version", "SPIR-V versions", `SELECT spirv_version AS name, count(*) AS files
		FROM files JOIN modules USING (module_id) GROUP BY 1 ORDER BY 1`},
	{"size", "Sizes", `SELECT ` + SizeBand + ` AS name, count(*) AS files
		FROM files JOIN modules USING (module_id) GROUP BY 1 ORDER BY min(module_size)`},
}

// Of summarises a database.
func Of(ctx context.Context, db corpus.Corpus) (*Stats, error) {
	s := &Stats{Lean: db.Lean, Roots: []string{}}
	err := db.SQL().GetContext(ctx, s, `SELECT count(module_id) AS files, count(DISTINCT module_id) AS modules, coalesce(sum(module_size), 0) AS bytes,
		coalesce(sum(instruction_count), 0) AS instructions, count(error) AS unreadable, coalesce(sum(has_debug_info), 0) AS debuginfo
		FROM files LEFT JOIN modules USING (module_id)`)
	if err != nil {
		return nil, err
	}
	roots, err := db.Roots()
	for _, root := range roots {
		s.Roots = append(s.Roots, strings.TrimPrefix(root.Label+":"+safetext.Valid(root.Name), ":"))
	}
	for i := 0; i < len(charts) && err == nil; i++ {
		chart := Chart{charts[i].key, charts[i].title, []Bar{}}
		err = db.SQL().SelectContext(ctx, &chart.Bars, charts[i].query)
		s.Charts = append(s.Charts, chart)
	}
	return s, err
}

// Write writes the overview to fit one screen.
func (s *Stats) Write(w io.Writer) error {
	const mostBars, mostRoots, nameWidth, barWidth = 5, 8, 38, 28
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s, %s, %s, %s\n", render.Count(s.Files, "file"), render.Count(s.Modules, "distinct module"),
		humanize.IBytes(uint64(s.Bytes)), render.Count(int(s.Instructions), "instruction"))
	fmt.Fprintf(out, "%d unreadable, %d with debug info; roots: %s\n", s.Unreadable, s.DebugInfo, safetext.Line(render.Few(s.Roots, mostRoots)))
	for _, chart := range s.Charts {
		shown, longest := chart.Bars, 1
		if len(shown) > mostBars+2 {
			shown, chart.Title = shown[:mostBars], fmt.Sprintf("%s (%d commonest of %d)", chart.Title, mostBars, len(shown))
		}
		for _, bar := range shown {
			longest = max(longest, bar.Files)
		}
		if len(shown) > 0 {
			fmt.Fprintln(out, chart.Title)
		}
		for _, bar := range shown {
			fmt.Fprintf(out, "  %-*.*s %9s %s\n", nameWidth, nameWidth, bar.Name, humanize.Comma(int64(bar.Files)), strings.Repeat("█", (bar.Files*barWidth+longest-1)/longest))
		}
	}
	return out.Flush()
}
