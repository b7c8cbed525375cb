package search

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// WriteText writes each match of a file under its place. The writer keeps its first error.
func (f *Found) WriteText(w io.Writer, palette render.Palette) {
	name := palette.Paint(render.Magenta, safetext.Line(f.String()))
	for _, m := range f.Matches {
		heading := name + ":" + palette.Paint(render.Green, m.Position.String())
		if m.Function != "" {
			heading += " in " + safetext.Line(m.Function)
		}
		fmt.Fprintln(w, heading)
		if m.SourceLine > 0 {
			line := render.Join(": ", m.SourceFile+":"+strconv.Itoa(m.SourceLine), strings.TrimSpace(m.SourceText))
			fmt.Fprintln(w, " ", palette.Paint(render.Bold, safetext.Line(line)))
		}
		for _, in := range m.Code {
			fmt.Fprintf(w, "%8d  %s\n", in.Position, safetext.Line(in.Text))
		}
	}
}

// Document is the JSON of a search.
type Document struct {
	Matches    []jsonMatch  `json:"matches"`
	Unsearched []unsearched `json:"unsearched"`
}

type optionalText = maybe.Value[string]

func optional(text string) optionalText { return maybe.If(text, text != "") }

type jsonFile struct {
	Label optionalText `json:"label"`
	Root  string       `json:"root"`
	Path  string       `json:"path"`
}

func fileOf(f provenance.File) jsonFile { return jsonFile{optional(f.Label), f.Root, f.Path} }

type jsonMatch struct {
	jsonFile
	Position   int64         `json:"position"`
	Function   optionalText  `json:"function"`
	SourceFile optionalText  `json:"source_file"`
	SourceLine maybe.Int     `json:"source_line"`
	SourceText optionalText  `json:"source_text"`
	Code       []Instruction `json:"code"`
}

type unsearched struct {
	jsonFile
	Error string `json:"error"`
}

// NewDocument returns one with empty lists.
func NewDocument() *Document { return &Document{Matches: []jsonMatch{}, Unsearched: []unsearched{}} }

// Add takes in a file.
func (d *Document) Add(f Found) {
	if f.Failure != nil {
		d.Unsearched = append(d.Unsearched, unsearched{fileOf(f.File), f.Failure.Error()})
	}
	for _, m := range f.Matches {
		d.Matches = append(d.Matches, jsonMatch{
			fileOf(f.File), m.Position.V, optional(m.Function),
			optional(m.SourceFile), maybe.If(int64(m.SourceLine), m.SourceLine > 0), optional(m.SourceText), m.Code,
		})
	}
}
