package reflect

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// EntryPoint is one entry point and what its own call tree uses.
type EntryPoint struct {
	Index     int
	Name      string
	Stage     maybe.Value[spv.ExecutionModel] // unknown for a data graph, which has no stage
	Function  spv.ID
	Modes     []Mode
	Functions []*Function // its call tree
	Variables []*Variable
	Interface []InterfaceVariable
	Workgroup
}

// Mode is an execution mode.
type Mode struct {
	Mode      spv.ExecutionMode
	Arguments spv.Operands
}

// Mode returns the entry point's execution mode of this kind.
func (e *EntryPoint) Mode(mode spv.ExecutionMode) (Mode, bool) {
	i := slices.IndexFunc(e.Modes, func(m Mode) bool { return m.Mode == mode })
	if i < 0 {
		return Mode{}, false
	}
	return e.Modes[i], true
}

// Is reports whether the entry point is of one of these stages.
func (e *EntryPoint) Is(stages ...spv.ExecutionModel) bool {
	return e.Stage.Known && slices.Contains(stages, e.Stage.V)
}

// IsMesh reports whether the entry point is a mesh shader of either extension.
func (e *EntryPoint) IsMesh() bool { return e.Is(spv.ExecutionModelMeshEXT, spv.ExecutionModelMeshNV) }

func (m *Module) readEntryPoints() {
	modes := map[spv.ID][]Mode{}
	var listed [][]spv.ID
	add := func(name string, stage maybe.Value[spv.ExecutionModel], function spv.ID, variables []spv.ID) {
		m.EntryPoints = append(m.EntryPoints, &EntryPoint{Index: len(listed), Name: name, Stage: stage, Function: function})
		listed = append(listed, variables)
	}
	for i := range m.survey.end[roleHeading] {
		switch in := &m.Instructions[i]; in.Opcode {
		case spv.OpEntryPoint:
			d := spv.As[spv.InstEntryPoint](in)
			add(d.Name, maybe.Of(d.ExecutionModel), d.EntryPoint, d.Interface)
		case spv.OpConditionalEntryPointINTEL:
			d := spv.As[spv.InstConditionalEntryPointINTEL](in)
			add(d.Name, maybe.Of(d.ExecutionModel), d.EntryPoint, d.Interface)
		case spv.OpGraphEntryPointARM:
			d := spv.As[spv.InstGraphEntryPointARM](in)
			add(d.Name, maybe.Value[spv.ExecutionModel]{}, d.Graph, d.Interface)
		case spv.OpExecutionMode:
			d := spv.As[spv.InstExecutionMode](in)
			modes[d.EntryPoint] = append(modes[d.EntryPoint], Mode{d.Mode, d.ModeArguments})
		case spv.OpExecutionModeId:
			d := spv.As[spv.InstExecutionModeId](in)
			modes[d.EntryPoint] = append(modes[d.EntryPoint], Mode{d.Mode, d.ModeArguments})
		}
	}
	sizes := m.workgroupSizeBuiltIns()
	for i, e := range m.EntryPoints {
		if e.Modes = modes[e.Function]; !m.spend(stepsPerRow*len(e.Modes) + len(sizes)) {
			return
		}
		m.analyseEntryPoint(e, listed[i], everyFunction+1+i)
		m.measureWorkgroup(e, sizes)
	}
	// What a library exports will be called by the module that it is linked into.
	exported := slices.DeleteFunc(slices.Clone(m.Functions), func(f *Function) bool { return !f.Linkage.Known })
	visit := everyFunction + 1 + len(m.EntryPoints)
	m.markUse(visit, m.callTree(visit, exported...))
}

func (m *Module) analyseEntryPoint(e *EntryPoint, listed []spv.ID, visit int) {
	variables, rows := make([]*Variable, 0, len(listed)), 0
	for _, id := range listed {
		if v := m.variables.get(id); v != nil && v.listedBy != e {
			v.listedBy = e
			variables = append(variables, v)
			if v.isInterface() {
				rows += 1 + len(v.Members)
			}
		}
	}
	switch root := m.functions.get(e.Function); {
	case root != nil:
		e.Functions = m.callTree(visit, root)
	case e.Stage.Known:
		m.problem("entry point %v is not a function", e.Function)
	default: // a graph reads and writes every tensor that it lists
		e.Functions = []*Function{{variables: variables}}
	}
	e.Variables = m.markUse(visit, e.Functions)
	slices.SortFunc(e.Variables, func(a, b *Variable) int { return cmp.Compare(a.position, b.position) })
	for _, f := range e.Functions {
		m.spend(len(f.Body) / 8) // for the rules that read each entry point's code
	}
	e.Interface = make([]InterfaceVariable, 0, rows)
	for _, v := range variables {
		if v.isInterface() {
			m.addInterface(e, v, v.use.visit == visit)
		}
	}
}
