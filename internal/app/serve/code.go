package serve

import (
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/source"
	spv "github.com/spvdb/spvdb/spvparse"
)

const (
	codePageSize   = 1000
	longestOperand = 200 // one may be a whole source file
)

// codeView is a page of instructions, beside the source that they come from.
type codeView struct {
	IsWhole      bool // with declarations and line markers
	HasLines     bool
	Instructions []instruction
	Sources      []sourceFile
	Pager        pager
}

type instruction struct {
	Position       int
	Result, Opcode string
	Operands       []operand
	StartsBlock    bool
	Line           *sourceLine // nil if it has none
	StartsRun      bool        // of instructions from one line
	Notes          []note      // those that the source does not show
	Mark           string      // the class of its worst finding
}

type operand struct {
	Text, Class string
	Link        string // to the definition of an id
}

func (v *visit) codeOf(u *analysis.Unit, notes []note) (view codeView, err error) {
	places, err := u.Source()
	if err != nil {
		return view, err
	}
	view.HasLines = places.HasLines()
	positions, at := functionCode(u), v.number("at")
	_, isInCode := slices.BinarySearch(positions, int(at.V))
	if view.IsWhole = v.Param("whole") != "" || len(positions) == 0 || at.Known && !isInCode; view.IsWhole {
		positions = make([]int, len(u.Instructions))
		for i := range positions {
			positions[i] = i
		}
		v.query.Set("whole", "1") // for the pager
	}
	offset := v.pageOffset(codePageSize)
	if index, found := slices.BinarySearch(positions, int(at.V)); at.Known && found {
		offset = index / codePageSize * codePageSize
	}
	view.Pager = v.pagerAt(offset, codePageSize, len(positions))
	positions = positions[view.Pager.First-1 : view.Pager.Last]
	view.Instructions = v.disassemble(u, positions)
	view.Sources = attachSource(view.Instructions, places)
	view.attach(notes)
	return view, nil
}

// functionCode returns the positions of what functions do.
func functionCode(u *analysis.Unit) (positions []int) {
	m, err := u.Reflection()
	if err != nil {
		return nil
	}
	for _, f := range m.Functions {
		for i := range f.Body {
			if in := &f.Body[i]; !m.IsDebug(in) {
				positions = append(positions, in.Position())
			}
		}
	}
	return positions
}

func (v *visit) disassemble(u *analysis.Unit, positions []int) []instruction {
	names := u.Disassembler(spv.DisassembleOptions{})
	definitions := map[string]int{}
	for i := range u.Instructions {
		if result := u.Instructions[i].Result; result != 0 {
			definitions[names.Name(result)] = i
		}
	}
	elsewhere := v.With("page", "", "whole", "", "at", "") + "&at="
	linkTo := func(position int) string {
		if _, isHere := slices.BinarySearch(positions, position); isHere {
			return anchorOf(position)
		}
		return elsewhere + strconv.Itoa(position) + anchorOf(position)
	}
	list := make([]instruction, len(positions))
	for i, position := range positions {
		in := &u.Instructions[position]
		list[i] = instruction{Position: position, Opcode: in.Mnemonic(), StartsBlock: in.Opcode == spv.OpLabel || in.Opcode == spv.OpFunction}
		if in.Result != 0 {
			list[i].Result = names.Name(in.Result)
		}
		for kind, text := range names.Operands(in) {
			o := operand{Text: safetext.Line(render.Shorten(text, longestOperand)), Class: classOf(kind)}
			if definition, isDefined := definitions[text]; isDefined && kind.IsID() {
				o.Link = linkTo(definition)
			}
			list[i].Operands = append(list[i].Operands, o)
		}
	}
	return list
}

func classOf(kind spv.Kind) string {
	switch {
	case kind == spv.KindIdResultType:
		return "type"
	case kind.IsID():
		return "id"
	}
	return "literal"
}

// attach shows each finding under its source line or, where that is not shown, under its instruction.
func (view *codeView) attach(notes []note) {
	lines := map[source.Place]*sourceLine{}
	for _, file := range view.Sources {
		for _, line := range file.Lines {
			lines[line.Place] = line
		}
	}
	for _, n := range notes {
		line := lines[source.Place{File: n.SourceFile, Line: n.SourceLine}]
		if line != nil {
			line.Notes = append(line.Notes, n)
		}
		i, isHere := slices.BinarySearchFunc(view.Instructions, int(n.Position.V), func(in instruction, position int) int { return in.Position - position })
		if !n.Position.Known || !isHere {
			continue
		}
		in := &view.Instructions[i]
		if in.Mark == "" && !n.Accepted {
			in.Mark = string(n.Severity)
		}
		if line == nil {
			in.Notes = append(in.Notes, n)
		}
	}
}
