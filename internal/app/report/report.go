// Package report writes one self-contained HTML page about a corpus and its audit.
package report

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed" // for the page's parts
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/coverage"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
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

// Report is what a page is about. The checks must have run on DB, whose snapshot the page shares.
type Report struct {
	DB    corpus.Corpus
	Audit *verdict.Result
	// Lint has the hazards, if the audit does not. They are then no part of the verdict.
	Lint    *verdict.Result
	Title   string // by default, the roots
	Date    time.Time
	Version string
}

// LookedForHazards reports whether either check ran the lint rules.
func (r Report) LookedForHazards() bool {
	return r.Lint != nil || r.Audit.Families&finding.LintRules != 0
}

// page is what the template shows. All of it can be read where scripts are not allowed.
type page struct {
	Report
	Stats      *stats.Stats
	Verdict    string
	Unreadable *problem
	Unanalysed *problem
	Targets    []target
	Coverage   *coverage.Coverage
	Problems   []*problem
	Hazards    excerpt[verdict.Finding]
	Pipelines  excerpt[pipeline]
	Style      template.CSS
	Policy     string
}

const bufferBytes = 64 << 10

// Write writes the page.
func Write(ctx context.Context, w io.Writer, r Report) error {
	p, err := newPage(ctx, r)
	if err != nil {
		return err
	}
	var overview errgroup.Group
	overview.Go(func() (err error) {
		p.Stats, err = stats.Of(ctx, r.DB)
		return err
	})
	out := bufio.NewWriterSize(w, bufferBytes)
	data := newDataWriter(out, p)
	if err := overview.Wait(); err != nil {
		return err
	}
	const fewRoots = 3
	p.Title = cmp.Or(p.Title, "Shader report: "+render.Few(p.Stats.Roots, fewRoots))
	layout, err := template.New("page").Funcs(templateFuncs).Parse(pageText)
	if err != nil {
		return err
	}
	if err := layout.Execute(out, p); err != nil {
		return err
	}
	if err := data.write(ctx, r.DB); err != nil {
		return err
	}
	fmt.Fprintf(out, "<script>%s</script>\n</body>\n</html>\n", script)
	return out.Flush()
}

// newPage leaves out the statistics, which are slow to count.
func newPage(ctx context.Context, r Report) (*page, error) {
	pipelines, err := pipelinesOf(ctx, r.DB, r.Audit)
	if err != nil {
		return nil, err
	}
	p := &page{
		Report:    r,
		Verdict:   auditreport.Verdict(r.Audit),
		Targets:   targetsOf(r.Audit),
		Coverage:  coverage.Of(r.Audit, nil),
		Problems:  problemsOf(r),
		Pipelines: pipelines,
		Style:     template.CSS(style),
		// The page may use its own script and style and nothing else, and may fetch nothing.
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s", hashOf(style), hashOf(script)),
	}
	p.Hazards = hazardsOf(p.Problems)
	if i := slices.IndexFunc(p.Problems, func(p *problem) bool { return p.Rule == verdict.RuleUnreadable }); i >= 0 {
		p.Unreadable = p.Problems[i]
	}
	if p.Unanalysed = unanalysedOf(r); p.Unanalysed != nil {
		p.Problems = append(p.Problems, p.Unanalysed)
	}
	return p, nil
}

func hashOf(inline string) string {
	digest := sha256.Sum256([]byte(inline))
	return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
}

const mostBars = 10

var templateFuncs = template.FuncMap{
	"count":   func(n int) string { return humanize.Comma(int64(n)) },
	"comma":   humanize.Comma,
	"counted": render.Count,
	"bytes":   func(n int64) string { return humanize.IBytes(uint64(n)) },
	"percent": coverage.Percent,
	"text":    safetext.Line,
	"code":    func(line string) string { return safetext.Line(codeOf(line)) },
	"few":     func(items []string) string { return safetext.Line(render.Few(items, 3)) },
	"name":    nameOf,
	"source":  auditreport.SourceOf,
	"ordinal": func(index int) string { return fmt.Sprint(index + 1) },
	"link":    linkTo,
	"top":     func(bars []stats.Bar) []stats.Bar { return bars[:min(len(bars), mostBars)] },
	"longest": longestOf,
}

// linkTo returns the address of the list with one filter and no other.
func linkTo(filter, value string) string {
	return "#" + url.Values{filter: {safetext.Line(value)}}.Encode()
}

func longestOf(bars []stats.Bar) (files int) {
	for _, bar := range bars {
		files = max(files, bar.Files)
	}
	return files
}

func nameOf(f *provenance.File) string { return safetext.Line(auditreport.FileName(f)) }
