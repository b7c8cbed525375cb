package report

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/web"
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
	Name     string               `json:"name"`
	Rule     string               `json:"rule"`
	Severity finding.Severity     `json:"severity"`
	Audited  bool                 `json:"audited"`
	Accepted bool                 `json:"accepted"`
	Rank     int                  `json:"rank"`
	Reach    int                  `json:"reach"`
	All      shareData            `json:"all"`
	On       map[string]shareData `json:"on"` // by target; nil if it holds for all
}

type shareData struct {
	Files  int  `json:"files"`
	Reason word `json:"reason"`
	Lack   word `json:"lack"`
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

func (t *tables) shareOf(s web.Share) shareData {
	return shareData{s.Files, t.word(web.ReasonOf(s.Example)), t.word(s.Example.Lack)}
}

func (t *tables) problemOf(row web.ProblemRow) problemData {
	data := problemData{
		Name: row.Name, Rule: safetext.Line(row.Rule), Severity: row.Severity, Audited: row.Audited, Accepted: row.Accepted,
		Rank: row.Rank(), Reach: row.Reach, All: t.shareOf(row.Share),
	}
	if len(row.Targets) > 0 {
		data.On = map[string]shareData{}
		shares := row.Shares()
		for _, target := range row.Targets {
			data.On[safetext.Line(target)] = t.shareOf(*shares[target])
		}
	}
	return data
}

func (t *tables) findingsByFile(found *web.Findings) map[provenance.File][]findingData {
	byFile := map[provenance.File][]findingData{}
	fixOf := found.Audit.Fixer()
	for i, row := range found.Table("", false).Rows {
		t.Problems = append(t.Problems, t.problemOf(row))
		for note := range row.Notes(row.Findings) {
			data := t.findingOf(note.Finding)
			data.Problem, data.Lacks, data.Fix = i, t.lacksOf(note.All), t.word(render.Join(": ", note.Action(), fixOf(note.Finding)))
			byFile[*note.File] = append(byFile[*note.File], data)
		}
	}
	return byFile
}

func (t *tables) findingOf(f verdict.Finding) findingData {
	data := findingData{Reason: t.word(web.ReasonOf(f)), Where: t.word(web.WhereIs(f)), Code: t.word(web.CodeOf(f.SourceText))}
	if f.Origin != nil {
		data.Origin = t.word(render.Join(": ", web.PlaceOf(f.Origin.Place), f.Origin.Text))
		data.OriginCode = t.word(web.CodeOf(f.Origin.SourceText))
	}
	return data
}

// dataWriter streams the rows as JSON. encoding/json escapes "<", so no name can end the element.
type dataWriter struct {
	tables
	out       *bufio.Writer
	separator string
	findings  map[provenance.File][]findingData // of the files that are not yet written
	fixes     map[string]int
}

func newDataWriter(out *bufio.Writer, found *web.Findings) *dataWriter {
	w := &dataWriter{out: out, fixes: map[string]int{}}
	w.wordIndex, w.lacksIndex = map[string]word{}, map[string]int{}
	w.Lacks = [][]lackData{}
	w.word("")
	w.findings = w.findingsByFile(found)
	for i, fix := range found.Coverage.Fixes {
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
	row.Path = strings.TrimPrefix(web.NameOf(&f), safetext.Line(root))
	row.Fix = w.fixes[f.String()]
	row.Findings = w.findings[f]
	delete(w.findings, f)
	fmt.Fprint(w.out, w.separator)
	w.separator = ","
	return json.NewEncoder(w.out).Encode(row)
}
