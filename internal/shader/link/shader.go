package link

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Shader is what the rules need to know of one entry point under one specialization. It is small,
// holds on to nothing of its module, and may serve many pipelines at once.
type Shader struct {
	// Found reports whether the module has the entry point.
	Found bool

	offered    []string // the module's entry points, when none is the one
	constants  []specConstant
	emptySizes []string
	// needs holds what the module asks of a device that it would not ask under every specialization.
	needs []needs.Need

	inputs, outputs stageInterface
	data            sharedData
	modes           []spv.ExecutionMode
	outputVertices  maybe.Int
	emits           bool // it has an instruction that emits a vertex
	hasMatrices     bool // its module has a cooperative matrix type
	listsDrawIndex  bool
	descriptors     []descriptor
	pushBlocks      []pushBlock
	width           int64 // of a workgroup
	invocations     int64 // in a workgroup
	sharedWithIdle  int64 // bytes of shared memory with the variables that nothing uses, if there are any
	offsets         [2]offsetRange
}

type specConstant struct {
	id    uint32
	bytes int64
	label string
}

type descriptor struct {
	name    string
	set     int64
	binding uint32
	kind    reflect.DescriptorType
	count   maybe.Int // unknown for a runtime array
	isArray bool
}

type pushBlock struct {
	name string
	Range
}

// StagesOf returns a stage for each entry point of a module that a pipeline could run.
func StagesOf(m *reflect.Module, name string) (stages []*Stage) {
	for _, e := range m.EntryPoints {
		if bit := StageOf(e.Stage.V); e.Stage.Known && bit != 0 {
			stages = append(stages, &Stage{Bit: bit, Module: name, Entry: e.Name})
		}
	}
	return stages
}

// EntryPoint returns the entry point that the stage names, or nil.
func (s *Stage) EntryPoint(m *reflect.Module) *reflect.EntryPoint {
	for _, e := range m.EntryPoints {
		if e.Name == s.Entry && e.Stage.Known && StageOf(e.Stage.V) == s.Bit {
			return e
		}
	}
	return nil
}

// Analyse specializes a module as the stage says, and describes its entry point. Stages that agree
// in Bit, Entry and Specialization can share the result.
func Analyse(u *analysis.Unit, s *Stage) (*Shader, error) { return new(Variants).Analyse(u, s) }

func (v *Variants) analyse(u *analysis.Unit, s *Stage) (*Shader, error) {
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	shader := &Shader{Found: s.EntryPoint(m) != nil}
	if !shader.Found {
		for _, e := range m.EntryPoints {
			shader.offered = append(shader.offered, fmt.Sprintf("%q (%v)", e.Name, e.Stage))
		}
		return shader, nil
	}
	for _, c := range m.SpecConstants() {
		shader.constants = append(shader.constants, specConstant{uint32(c.SpecID.V), c.Type.Packed.V, c.Label()})
	}
	touches := v.trafficOf(m, s.EntryPoint(m))
	specialized, err := u.Specialize(s.Specialization.valuesFor(shader.constants))
	if err != nil {
		return nil, err
	}
	m, err = specialized.Reflection()
	if err != nil {
		return nil, err
	}
	shader.describe(m, s.EntryPoint(m), touches)
	if len(shader.constants) > 0 && len(shader.emptySizes) == 0 {
		shader.needs, err = changeableNeeds(u, specialized, s.Entry)
	}
	return shader, err
}

// changeableNeeds leaves out the needs that the audit of the module itself covers.
func changeableNeeds(original, specialized *analysis.Unit, entry string) (changeable []needs.Need, err error) {
	before, err := original.Needs()
	if err != nil {
		return nil, err
	}
	after, err := specialized.Needs()
	for _, n := range after {
		applies := n.Entry == "" || n.Entry == entry
		if applies && (n.IsDefault || !slices.Contains(before, n)) {
			changeable = append(changeable, n)
		}
	}
	return changeable, err
}

func (s *Shader) describe(m *reflect.Module, e *reflect.EntryPoint, touches traffic) {
	for _, size := range m.EmptySizes() {
		if size.Entry == nil || size.Entry == e {
			s.emptySizes = append(s.emptySizes, size.Problem)
		}
	}
	s.describeInterface(e, touches)
	s.describeModes(e)
	s.data = sharedDataOf(e)
	for _, v := range e.Variables {
		b := v.Binding
		if b != nil && b.Set.Known && b.Binding.Known && suits[b.DescriptorType] != nil {
			d := descriptor{v.Label(), b.Set.V, uint32(b.Binding.V), b.DescriptorType, b.Count, v.Type.IsArray()}
			s.descriptors = append(s.descriptors, d)
		}
	}
	for _, block := range m.PushConstants {
		if size := block.RangeSize(); size.V > 0 && slices.Contains(e.Variables, block.Variable) {
			s.pushBlocks = append(s.pushBlocks, pushBlock{block.Label(), Range{Offset: block.Offset.V, Size: size.V}})
		}
	}
	if e.Is(spv.ExecutionModelFragment) {
		s.offsets = interpolationOffsets(m, e)
	}
	s.hasMatrices = slices.ContainsFunc(m.Types, func(t *reflect.Type) bool { return t.Opcode == spv.OpTypeCooperativeMatrixKHR })
	s.width = e.LocalSize[0].V
	s.invocations = maybe.Mul(maybe.Mul(e.LocalSize[0], e.LocalSize[1]), e.LocalSize[2]).V
	if idle := idleSharedMemory(m); idle.V > 0 && e.Is(spv.ExecutionModelGLCompute) {
		s.sharedWithIdle = maybe.Add(e.Shared.Least, idle).V
	}
}

func (s *Shader) describeInterface(e *reflect.EntryPoint, touches traffic) {
	s.inputs, s.outputs = usedInterfaceOf(e, touches)
	s.listsDrawIndex = e.IsMesh() && slices.ContainsFunc(e.Interface, func(v reflect.InterfaceVariable) bool {
		return v.Decorations.BuiltIn() == maybe.Of(spv.BuiltInDrawIndex)
	})
}

func (s *Shader) describeModes(e *reflect.EntryPoint) {
	for _, mode := range e.Modes {
		s.modes = append(s.modes, mode.Mode)
		if mode.Mode == spv.ExecutionModeOutputVertices {
			s.outputVertices = maybe.Number(mode.Arguments.At(0).Word())
		}
	}
	emits := func(in spv.Instruction) bool {
		return in.Opcode == spv.OpEmitVertex || in.Opcode == spv.OpEmitStreamVertex
	}
	s.emits = e.Is(spv.ExecutionModelGeometry) && slices.ContainsFunc(e.Functions, func(f *reflect.Function) bool {
		return slices.ContainsFunc(f.Body, emits)
	})
}

// has reports whether there is an entry point, with this execution mode.
func (s *Stage) has(mode spv.ExecutionMode) bool {
	return s.runs() && slices.Contains(s.Shader.modes, mode)
}

func idleSharedMemory(m *reflect.Module) maybe.Int {
	bytes := maybe.Number(0)
	for _, v := range m.Variables {
		if v.StorageClass == spv.StorageClassWorkgroup && !v.Accessed && !v.Type.Block {
			bytes = maybe.Add(bytes, v.Type.Packed)
		}
	}
	return bytes
}
