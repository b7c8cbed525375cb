package serve

import (
	"errors"
	"html/template"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/graph"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// flowView is the blocks of one function, or the calls.
type flowView struct {
	Functions []functionChoice
	IsCalls   bool
	Drawing   template.HTML
}

type functionChoice struct {
	Name, ID  string
	IsCurrent bool
}

func (v *visit) flowOf(s *shader, u *analysis.Unit) (view flowView, err error) {
	m, err := u.Reflection()
	if err != nil {
		return view, err
	}
	if len(m.Functions) == 0 {
		return view, errors.New("it has no code to draw")
	}
	view.IsCalls = v.Param("function") == "calls"
	chosen := chooseFunction(m, v.number("function"))
	for _, f := range m.Functions {
		view.Functions = append(view.Functions, functionChoice{m.FunctionLabel(f), strconv.Itoa(int(f.ID)), f == chosen && !view.IsCalls})
	}
	var g *graph.Graph
	if view.IsCalls {
		g, err = graph.Calls(u)
	} else {
		g, err = graph.ControlFlow(u, chosen)
	}
	if err != nil {
		return view, err
	}
	var svg strings.Builder
	err = g.SVG(&svg, func(n graph.Node) string { return addresses{}.Shader(&s.File, maybe.Number(n.Position)) })
	view.Drawing = template.HTML(svg.String()) // graph has escaped its text
	return view, err
}

// chooseFunction returns the one with this id or, by default, that of the first entry point.
func chooseFunction(m *reflect.Module, id maybe.Int) *reflect.Function {
	if !id.Known && len(m.EntryPoints) > 0 {
		id.V = int64(m.EntryPoints[0].Function)
	}
	return m.Functions[max(0, slices.IndexFunc(m.Functions, func(f *reflect.Function) bool { return int64(f.ID) == id.V }))]
}
