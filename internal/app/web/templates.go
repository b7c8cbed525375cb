// Package web is what the HTML report and the explorer share: an audit arranged for reading, and the
// templates and styles that show it.
package web

import (
	_ "embed" // for the templates and styles
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/coverage"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/verdict"
)

var (
	//go:embed parts.html
	parts string
	// Style is the style sheet that every page starts with.
	//
	//go:embed base.css
	Style string
)

// Addresses is where the links of the shared templates lead.
type Addresses interface {
	// View takes shaders or problems.
	View(name string, query url.Values) string
	// Shader leads to an instruction, if the position is known.
	Shader(file *provenance.File, position maybe.Int) string
}

// Overview is what the templates "verdict" and "totals" show.
type Overview struct {
	*Findings // nil where there is no verdict
	Stats     *stats.Stats
}

const (
	mostBars = 10
	few      = 3
)

// Templates returns the shared templates, for a page to add its own to.
func Templates(to Addresses) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"view":     func(name string, pairs ...string) string { return to.View(name, queryOf(pairs)) },
		"shader":   func(f *provenance.File) string { return to.Shader(f, maybe.Int{}) },
		"shaderAt": to.Shader,

		"count":   func(n int) string { return humanize.Comma(int64(n)) },
		"comma":   humanize.Comma,
		"counted": render.Count,
		"bytes":   func(n int64) string { return humanize.IBytes(uint64(n)) },
		"percent": coverage.Percent,
		"ordinal": func(index int) string { return fmt.Sprint(index + 1) },
		"text":    safetext.Line,
		"code":    func(line string) string { return safetext.Line(CodeOf(line)) },
		"few":     func(items []string) string { return safetext.Line(render.Few(items, few)) },
		"name":    NameOf,
		"path":    func(f *provenance.File) splitPath { return splitName(NameOf(f)) },
		"split":   func(path string) splitPath { return splitName(safetext.Line(path)) },
		"place":   PlaceOf,
		"where":   WhereIs,
		"reason":  ReasonOf,
		"example": func(f verdict.Finding) string { return render.Join("; ", ReasonOf(f), f.Lack) },
		"top":     func(bars []stats.Bar) []stats.Bar { return bars[:min(len(bars), mostBars)] },
		"longest": longestOf,
	}).Parse(parts))
}

// queryOf takes keys and values in turn, and leaves out the empty ones.
func queryOf(pairs []string) url.Values {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], safetext.Line(pair[1]))
		}
	}
	return query
}

func longestOf(bars []stats.Bar) (files int) {
	for _, bar := range bars {
		files = max(files, bar.Files)
	}
	return files
}

// NameOf returns a file as the pages name it.
func NameOf(f *provenance.File) string { return safetext.Line(auditreport.FileName(f)) }

// splitPath lets a page cut the folder short, and never the file's own name.
type splitPath struct{ Folder, Name string }

func splitName(name string) splitPath {
	end := strings.LastIndexByte(name, '/') + 1
	return splitPath{name[:end], name[end:]}
}
