// Package report writes one self-contained HTML page about a corpus and its audit.
package report

import (
	"bufio"
	"context"
	"crypto/sha256"
	"database/sql"
	_ "embed" // for the page's parts
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/verdict"
)

var (
	//go:embed page.html
	pageText string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

type target struct {
	Name    string
	Failing int
	Causes  []cause
}

type cause struct {
	*verdict.Group
	Index int
}

type page struct {
	*stats.Stats
	Result  *verdict.Result
	Verdict string
	Targets []target
	Style   template.CSS
	Policy  string
}

func parsePage() (*template.Template, error) {
	const mostBars = 10
	return template.New("page").Funcs(template.FuncMap{
		"count": func(n int) string { return humanize.Comma(int64(n)) },
		"comma": humanize.Comma,
		"bytes": func(n int64) string { return humanize.IBytes(uint64(n)) },
		"top":   func(bars []stats.Bar) []stats.Bar { return bars[:min(len(bars), mostBars)] },
		"longest": func(bars []stats.Bar) (files int) {
			for _, bar := range bars {
				files = max(files, bar.Files)
			}
			return files
		},
	}).Parse(pageText)
}

// Write writes the page. The audit must have run on db, whose snapshot it shares.
func Write(ctx context.Context, w io.Writer, db *store.Reader, result *verdict.Result) error {
	overview, err := stats.Of(ctx, db)
	if err != nil {
		return err
	}
	layout, err := parsePage()
	if err != nil {
		return err
	}
	// The page may run its own script and nothing else, and may fetch nothing.
	digest := sha256.Sum256([]byte(script))
	p := page{
		Stats: overview, Result: result, Verdict: auditreport.Verdict(result), Style: template.CSS(style),
		Policy: "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'",
	}
	groups, failing := result.Groups(), result.Failing()
	for _, name := range append(result.Targets[:len(result.Targets):len(result.Targets)], "") {
		t := target{Name: name, Failing: failing[name]}
		for i, g := range groups {
			if g.Profile == name {
				t.Causes = append(t.Causes, cause{g, i})
			}
		}
		if name != "" || t.Causes != nil {
			p.Targets = append(p.Targets, t)
		}
	}
	out := bufio.NewWriter(w)
	if err := layout.Execute(out, p); err != nil {
		return err
	}
	if err := writeData(out, db, groups); err != nil {
		return err
	}
	fmt.Fprintf(out, "<script>%s</script>\n</body>\n</html>\n", script)
	return out.Flush()
}

// words stores each repeated text once; the data holds its index.
type words struct {
	index map[string]int
	list  []string
}

func (w *words) of(text string) int {
	i, known := w.index[text]
	if !known {
		i = len(w.list)
		w.index[text], w.list = i, append(w.list, text)
	}
	return i
}

type shaderRow struct {
	Path    string `json:"p"`
	Numbers []int  `json:"n"` // in the order that page.js takes them apart
}

// writeData streams the shaders as JSON. encoding/json escapes "<", so no name can end the element.
func writeData(out *bufio.Writer, db *store.Reader, groups []*verdict.Group) error {
	texts := words{index: map[string]int{}}
	findings := map[verdict.File][]int{} // pairs of cause and message
	type heading struct {
		Title string `json:"title"`
		Error bool   `json:"error"`
	}
	headings := []heading{}
	for i, g := range groups {
		headings = append(headings, heading{auditreport.Title(g), g.Severity == verdict.Error})
		for _, f := range g.Findings {
			findings[*f.File] = append(findings[*f.File], i, texts.of(f.Message()))
		}
	}
	encoder, separator := json.NewEncoder(out), ""
	fmt.Fprint(out, `<script type="application/json" id="data">{"shaders":[`)
	err := db.Each(`SELECT coalesce(label, ''), root, path, coalesce(generator, ''), coalesce(module_size, -1), coalesce(instruction_count, -1),
		coalesce((SELECT group_concat(DISTINCT stage) FROM entry_points e WHERE e.module_id = f.module_id), ''),
		coalesce((SELECT group_concat(capability, ' ') FROM capabilities c WHERE c.module_id = f.module_id AND capability <> 'Shader'), '')
		FROM files f LEFT JOIN modules USING (module_id) ORDER BY 1, 2, 3`, func(rows *sql.Rows) error {
		var f verdict.File
		var compiler, stages, capabilities string
		var size, instructions int
		if err := rows.Scan(&f.Label, &f.Root, &f.Path, &compiler, &size, &instructions, &stages, &capabilities); err != nil {
			return err
		}
		fmt.Fprint(out, separator)
		separator = ","
		numbers := []int{texts.of(strings.TrimSuffix(f.String(), f.Path)), texts.of(stages), texts.of(compiler), texts.of(capabilities), size, instructions}
		return encoder.Encode(shaderRow{f.Path, append(numbers, findings[f]...)})
	})
	fmt.Fprint(out, `],"words":`)
	err = errors.Join(err, encoder.Encode(texts.list))
	fmt.Fprint(out, `,"causes":`)
	err = errors.Join(err, encoder.Encode(headings))
	fmt.Fprint(out, "}</script>\n")
	return err
}
