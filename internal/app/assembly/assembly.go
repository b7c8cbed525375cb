// Package assembly lists a module, or a part of it, for reading.
package assembly

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Options says what to list, and how.
type Options struct {
	spv.DisassembleOptions
	Source    bool // each source line goes before its instructions
	Positions bool
	Function  string    // only the functions of this name or id
	At        maybe.Int // marks this position and, with no Function, lists only its Context
	Context   int       // instructions on each side
	Palette   render.Palette
}

// span is the instructions from start up to end.
type span struct{ start, end int }

// Write lists the module. All that is added to the instructions is in comments.
func Write(w io.Writer, u *analysis.Unit, o Options) error {
	spans, err := o.spans(u)
	if err != nil {
		return err
	}
	l := lister{Options: o, out: bufio.NewWriter(w), names: u.Disassembler(o.DisassembleOptions)}
	if o.Source {
		if l.places, err = u.Source(); err != nil {
			return err
		}
	}
	if o.Function == "" && !o.At.Known {
		l.comment(u.AssemblyHeader())
	}
	for _, s := range spans {
		for i := s.start; i < s.end; i++ {
			l.instruction(&u.Instructions[i])
		}
	}
	return l.out.Flush()
}

func (o Options) spans(u *analysis.Unit) (spans []span, err error) {
	count, at := len(u.Instructions), int(o.At.V)
	switch {
	case o.At.Known && (at < 0 || at >= count):
		return nil, fmt.Errorf("there is no position %d; the last is %d", at, count-1)
	case o.Function == "" && o.At.Known:
		context := min(o.Context, count)
		return []span{{max(at-context, 0), min(at+context+1, count)}}, nil
	case o.Function == "":
		return []span{{0, count}}, nil
	}
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	functions, err := FunctionsNamed(m, o.Function)
	if err != nil {
		return nil, err
	}
	if o.At.Known && !slices.Contains(functions, m.FunctionAt(at)) {
		return nil, fmt.Errorf("position %d is not in %s", at, o.Function)
	}
	for _, f := range functions {
		start := f.Body[0].Position()
		spans = append(spans, span{start, start + len(f.Body)})
	}
	return spans, nil
}

// FunctionsNamed returns the overloads that a user means by a name from the source, from a finding or from a listing.
func FunctionsNamed(m *reflect.Module, name string) (functions []*reflect.Function, err error) {
	var labels []string
	listed := m.Disassembler(spv.DisassembleOptions{})
	asID := "%" + strings.TrimPrefix(name, "%")
	for _, f := range m.Functions {
		labels = append(labels, m.FunctionLabel(f))
		isEntry := slices.ContainsFunc(m.EntryPoints, func(e *reflect.EntryPoint) bool { return e.Function == f.ID && e.Name == name })
		if isEntry || name == m.FunctionLabel(f) || name == f.Name || asID == f.ID.String() || asID == listed.Name(f.ID) {
			functions = append(functions, f)
		}
	}
	if functions == nil {
		hint := suggest.Hint(name, labels)
		if hint == "" && labels != nil {
			hint = "; it has " + render.Few(labels, 8)
		}
		return nil, fmt.Errorf("there is no function %q%s", name, hint)
	}
	return functions, nil
}

type lister struct {
	Options
	out    *bufio.Writer
	names  spv.Disassembler
	places *source.Map
	shown  source.Place
}

func (l *lister) comment(text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(l.out, l.Palette.Paint(render.Faint, strings.TrimSuffix(line, "\n")))
	}
}

func (l *lister) sourceLine(in *spv.Instruction) {
	place := l.places.At(in.Position()).WholeLine()
	if !place.Known() || place == l.shown {
		return
	}
	l.shown = place
	comment := safetext.Line(place.String())
	if text := l.places.Text(place); text.Known {
		comment += ": " + safetext.Block(strings.TrimSpace(text.V))
	}
	for line := range strings.Lines(comment) {
		fmt.Fprintln(l.out, l.Palette.Paint(render.Green, "; "+strings.TrimSuffix(line, "\n")))
	}
}

// The columns at which opcodes and positions start.
const opcodeColumn, positionColumn = 15, 72

func (l *lister) instruction(in *spv.Instruction) {
	if l.Source {
		l.sourceLine(in)
	}
	column := 0
	put := func(style render.Style, text string) {
		_, _ = l.out.WriteString(l.Palette.Paint(style, text)) // Flush has the error
		column += len(text)
	}
	pad := func(to int) { put(render.Normal, strings.Repeat(" ", max(to-column, 0))) }
	if in.Result != 0 {
		name := l.names.Name(in.Result)
		pad(opcodeColumn - len(name+" = "))
		put(render.Blue, name)
		put(render.Normal, " = ")
	}
	pad(opcodeColumn)
	put(render.Bold, in.Mnemonic())
	for kind, text := range l.names.Operands(in) {
		put(render.Normal, " ")
		put(styleOf(kind), text)
	}
	if l.Positions {
		pad(positionColumn - 1)
		put(render.Faint, " ; "+strconv.Itoa(in.Position()))
	}
	if l.At == maybe.Number(in.Position()) {
		put(render.Alert, " <-- here")
	}
	put(render.Normal, "\n")
}

func styleOf(kind spv.Kind) render.Style {
	switch {
	case kind == spv.KindIdResultType:
		return render.Cyan
	case kind.IsID():
		return render.Yellow
	case kind.Spec().Shape == spv.ShapeLiteral:
		return render.Magenta
	}
	return render.Normal
}
