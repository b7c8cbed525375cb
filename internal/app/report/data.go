package report

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// word is an index into the page's list of texts, which holds each once. Word 0 is empty.
type word int

// shaderData is one row of the list. There may be a million, so its keys are short.
type shaderData struct {
	Path         string        `json:"p"`
	Root         word          `json:"r,omitempty"`
	Stages       word          `json:"s,omitempty"`
	Compiler     word          `json:"c,omitempty"`
	Capabilities word          `json:"k,omitempty"`
	Version      word          `json:"v,omitempty"`
	SizeBand     word          `json:"z,omitempty"`
	Bytes        int           `json:"b,omitempty"` // 0 where there is no module
	Instructions int           `json:"i,omitempty"`
	Fix          int           `json:"x,omitempty"`
	Findings     []findingData `json:"f,omitempty"`
}

// findingData stands for the findings that differ only in their target.
type findingData struct {
	Problem    int  `json:"p"`
	Lacks      int  `json:"l"`
	Reason     word `json:"r,omitempty"`
	Where      word `json:"w,omitempty"`
	Code       word `json:"c,omitempty"`
	Origin     word `json:"o,omitempty"`
	OriginCode word `json:"k,omitempty"`
	Fix        word `json:"x,omitempty"`
}

// lackData is what one target lacks. With no target, it holds for all.
type lackData struct {
	Target word `json:"target"`
	Text   word `json:"text"`
}

type problemData struct {
	Name     string           `json:"name"`
	Rule     string           `json:"rule"`
	Severity finding.Severity `json:"severity"`
	Counts   bool             `json:"counts"`
}

// tables is what the rows refer to.
type tables struct {
	Words    []string      `json:"words"`
	Lacks    [][]lackData  `json:"lacks"`
	Problems []problemData `json:"problems"`

	wordIndex  map[string]word
	lacksIndex map[string]int
}

func (t *tables) word(text string) word {
	index, known := t.wordIndex[text]
	if !known {
		index = word(len(t.Words))
		t.wordIndex[text] = index
		t.Words = append(t.Words, safetext.Line(text))
	}
	return index
}

func (t *tables) lacksOf(findings []verdict.Finding) int {
	var lacks []lackData
	for _, f := range findings {
		lacks = append(lacks, lackData{t.word(f.Profile), t.word(f.Lack)})
	}
	key := fmt.Sprint(lacks)
	index, known := t.lacksIndex[key]
	if !known {
		index = len(t.Lacks)
		t.lacksIndex[key] = index
		t.Lacks = append(t.Lacks, lacks)
	}
	return index
}

func (t *tables) findingsByFile(p *page) map[provenance.File][]findingData {
	byFile := map[provenance.File][]findingData{}
	fixOf := p.Audit.Fixer()
	for i, problem := range p.Problems {
		t.Problems = append(t.Problems, problemData{safetext.Line(problem.Name), safetext.Line(problem.Rule), problem.Severity, problem.Counts})
		for rest := problem.Findings; len(rest) > 0; {
			f, count := rest[0], 1
			for count < len(rest) && rest[count].Site == f.Site {
				count++
			}
			data := t.findingOf(f)
			data.Problem, data.Lacks, data.Fix = i, t.lacksOf(rest[:count]), t.word(render.Join(": ", f.Action(), fixOf(f)))
			byFile[*f.File] = append(byFile[*f.File], data)
			rest = rest[count:]
		}
	}
	return byFile
}

func (t *tables) findingOf(f verdict.Finding) findingData {
	data := findingData{
		Reason: t.word(render.Join("; ", render.Join(": ", f.Subject, f.Reason()), f.Witness)),
		Where:  t.word(auditreport.Within(f)),
		Code:   t.word(codeOf(f.SourceText)),
	}
	if f.Origin != nil {
		data.Origin = t.word(render.Join(": ", auditreport.SourceOf(f.Origin.Place), f.Origin.Text))
		data.OriginCode = t.word(codeOf(f.Origin.SourceText))
	}
	return data
}

func codeOf(line string) string { return strings.Join(strings.Fields(line), " ") }

// dataWriter streams the rows as JSON. encoding/json escapes "<", so no name can end the element.
type dataWriter struct {
	tables
	out       *bufio.Writer
	separator string
	findings  map[provenance.File][]findingData // of the files that are not yet written
	fixes     map[string]int
}

func newDataWriter(out *bufio.Writer, p *page) *dataWriter {
	w := &dataWriter{out: out, fixes: map[string]int{}}
	w.wordIndex, w.lacksIndex = map[string]word{}, map[string]int{}
	w.Lacks = [][]lackData{}
	w.word("")
	w.findings = w.findingsByFile(p)
	for i, fix := range p.Coverage.Fixes {
		for _, file := range fix.Files {
			w.fixes[file] = i + 1
		}
	}
	return w
}

func (w *dataWriter) write(ctx context.Context, db corpus.Corpus) error {
	fmt.Fprint(w.out, `<script type="application/json" id="data">{"shaders":[`)
	read := func(_ context.Context, emit parallel.Emit[*shader]) error { return eachShader(db, emit) }
	if err := parallel.Run(ctx, 1, read, func(*shader) {}, w.writeShader); err != nil {
		return err
	}
	// What is left is about a policy, an archive's pipelines, or no file at all.
	for _, f := range slices.SortedFunc(maps.Keys(w.findings), func(a, b provenance.File) int { return a.Compare(&b) }) {
		if err := w.writeRow(f, shaderData{}); err != nil {
			return err
		}
	}
	fmt.Fprint(w.out, `],"tables":`)
	err := json.NewEncoder(w.out).Encode(w.tables)
	fmt.Fprint(w.out, "}</script>\n")
	return err
}

func (w *dataWriter) writeShader(s *shader) error {
	return w.writeRow(s.File, shaderData{
		Compiler:     w.word(s.compiler),
		Version:      w.word(s.version),
		SizeBand:     w.word(s.sizeBand),
		Stages:       w.word(s.stages),
		Capabilities: w.word(s.capabilities),
		Bytes:        s.bytes,
		Instructions: s.instructions,
	})
}

func (w *dataWriter) writeRow(f provenance.File, row shaderData) error {
	root := strings.TrimSuffix(f.String(), f.Path)
	row.Root = w.word(root)
	row.Path = strings.TrimPrefix(nameOf(&f), safetext.Line(root))
	row.Fix = w.fixes[f.String()]
	row.Findings = w.findings[f]
	delete(w.findings, f)
	fmt.Fprint(w.out, w.separator)
	w.separator = ","
	return json.NewEncoder(w.out).Encode(row)
}
