package lint

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var missingNonUniform = &Rule{
	Rule: finding.Rule{
		Name:     "missing-nonuniform",
		Family:   finding.LintRules,
		Severity: finding.Error,
		Summary:  "A descriptor chosen by an index that varies, without the NonUniform decoration.",
		Help: "When the invocations of a subgroup can pick different descriptors from an array, the pointer or image that " +
			"the access uses must be decorated `NonUniform`. Without it some GPUs use one invocation's descriptor for all. " +
			"A decoration on the index alone does not count, and GLSL loses the qualifier in a copy to a plain variable.\n\n" +
			"Flat inputs and the instance index vary, as a subgroup can mix primitives and instances. Push constants, " +
			"the draw index, the workgroup's id and subgroup broadcasts do not.",
	},
	Example: Example{
		Stage: "frag",
		Bad: `#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D albedo[];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint material;
layout(location = 0) out vec4 color;
void main() {
    color = texture(albedo[material], uv);
}
`,
		Good: `#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D albedo[];
layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint material;
layout(location = 0) out vec4 color;
void main() {
    color = texture(albedo[nonuniformEXT(material)], uv);
}
`,
	},
	check: func(p *pass) error {
		for _, e := range p.EntryPoints {
			if !slices.ContainsFunc(e.Variables, isDescriptorArray) {
				continue
			}
			if err := p.checkDescriptorIndexes(e); err != nil {
				return err
			}
		}
		return nil
	},
}

func isDescriptorArray(v *reflect.Variable) bool {
	return v.Binding != nil && v.Type.IsArray() && (!v.Type.Length.Known || v.Binding.Count.V != 1 || v.Binding.CountIsDefault)
}

func (p *pass) checkDescriptorIndexes(e *reflect.EntryPoint) error {
	g, d, err := p.diverge(e, flow.Subgroup)
	if err != nil {
		return err
	}
	decorated := map[spv.ID]bool{}
	for _, decoration := range p.Decorations {
		if decoration.Kind == spv.DecorationNonUniform {
			decorated[decoration.Target()] = true
		}
	}
	type use struct {
		array *reflect.Variable
		index spv.ID
	}
	reported := map[use]bool{}
	for in := range liveCode(d.Tree) {
		for _, operand := range resourceOperands(g, in) {
			if decorated[operand] || !d.Varies(operand) {
				continue
			}
			choice, ok := varyingChoice(g, d, operand, in)
			if !ok {
				continue
			}
			// With no line to send the reader to, one finding says it for all uses of an index.
			key := use{choice.array, g.OriginAcrossCalls(choice.index).ID}
			if p.places.At(in.Position()).Known() || key.index == 0 || !reported[key] {
				reported[key] = true
				p.reportChoice(e, in, choice, d, decorated[choice.index] || decorated[choice.pointer])
			}
		}
	}
	return nil
}

// resourceOperands returns the operands that must be decorated if they can stand for different descriptors.
func resourceOperands(g *flow.Graph, in *spv.Instruction) []spv.ID {
	switch class := in.Opcode.Class(); {
	case in.Opcode == spv.OpSampledImage || in.Opcode == spv.OpImage || in.Opcode == spv.OpImageSparseTexelsResident:
	case class == spv.ClassImage || class == spv.ClassAtomic || in.Opcode == spv.OpStore:
		return []spv.ID{reflect.FirstOperand(in)}
	case in.Opcode == spv.OpCopyMemory:
		copied := spv.As[spv.InstCopyMemory](in)
		return []spv.ID{copied.Target, copied.Source}
	case in.Opcode == spv.OpLoad:
		// Loading a handle accesses nothing yet.
		if pointer := spv.As[spv.InstLoad](in).Pointer; g.ValueType(pointer).StorageClass.V != spv.StorageClassUniformConstant {
			return []spv.ID{pointer}
		}
	}
	return nil
}

// descriptorChoice is the indexing of an array of descriptors.
type descriptorChoice struct {
	array          *reflect.Variable // nil if a function is given several
	pointer, index spv.ID
}

// varyingChoice follows a resource back to an array of descriptors that is indexed by a varying value.
func varyingChoice(g *flow.Graph, d *flow.Divergence, resource spv.ID, use *spv.Instruction) (descriptorChoice, bool) {
	const farthest = 64
	pending := []spv.ID{resource}
	for i := 0; i < len(pending) && i < farthest; i++ {
		id := pending[i]
		if !d.Varies(id) {
			continue
		}
		place := g.Place(id)
		if place.Variable == nil {
			pending = append(pending, handleSources(g, id)...)
			continue
		}
		array := resourceOf(g, id)
		holdsDescriptors := array != nil && isDescriptorArray(array) && array.Type.Innermost() == place.Variable.Type.Innermost() ||
			place.Variable.Parameter >= 0 && place.Variable.Class == spv.StorageClassUniformConstant
		for _, index := range place.Path[:min(len(place.Path), len(place.Variable.Type.Dims()))] {
			if holdsDescriptors && d.VariesAt(index, g.Def(id)) && !isPinned(g, d, index, use) {
				return descriptorChoice{array, id, index}, true
			}
		}
		pending = append(pending, arguments(g, flow.Value{ID: place.Variable.ID})...)
	}
	return descriptorChoice{}, false
}

// handleSources returns the pointers or handles that an image, a sampler or a texel pointer is made from.
func handleSources(g *flow.Graph, id spv.ID) []spv.ID {
	origin := g.Origin(id)
	def := g.Def(origin.ID)
	switch {
	case def == nil || def.Opcode == spv.OpFunctionParameter:
		return arguments(g, origin)
	case def.Opcode == spv.OpSampledImage:
		return slices.Collect(reflect.IDs(def))
	case def.Opcode == spv.OpLoad && !flow.IsPointer(g.ValueType(origin.ID)), def.Opcode == spv.OpImage,
		def.Opcode == spv.OpImageTexelPointer:
		return []spv.ID{reflect.FirstOperand(def)}
	case reflect.IsAccessChain(def.Opcode):
		return []spv.ID{g.AccessChain(def).Base}
	}
	return nil
}

// arguments returns what the calls of a function pass for one of its parameters.
func arguments(g *flow.Graph, parameter flow.Value) (ids []spv.ID) {
	f := g.Receiver(parameter)
	if f == nil {
		return nil
	}
	for _, call := range f.Callers {
		if given, ok := g.Passed(parameter, call); ok {
			ids = append(ids, g.Trace(given).ID)
		}
	}
	return ids
}

// isPinned reports whether the access runs only where the index equals a uniform value, as in a
// loop that serves one descriptor on each turn.
func isPinned(g *flow.Graph, d *flow.Divergence, index spv.ID, use *spv.Instruction) bool {
	for _, guard := range g.Guards(g.BlockAt(use.Position())) {
		test := g.Def(g.Origin(guard.Condition).ID)
		if test == nil {
			continue
		}
		left, right := reflect.BinaryOperands(test)
		switch {
		case test.Opcode == spv.OpGroupNonUniformAllEqual && guard.Holds:
			if g.MustEqual(spv.As[spv.InstGroupNonUniformAllEqual](test).Value, index) {
				return true
			}
		case test.Opcode == spv.OpIEqual && guard.Holds, test.Opcode == spv.OpINotEqual && !guard.Holds:
			if g.MustEqual(left, index) && !d.VariesAt(right, test) || g.MustEqual(right, index) && !d.VariesAt(left, test) {
				return true
			}
		case test.Opcode == spv.OpGroupNonUniformElect && guard.Holds:
			return true
		}
	}
	return false
}

func (p *pass) reportChoice(e *reflect.EntryPoint, in *spv.Instruction, c descriptorChoice, d *flow.Divergence, halfMarked bool) {
	varying := c.index
	if !d.Varies(varying) {
		varying = c.pointer // the index differs only once its loop is left
	}
	f := diagnostic{
		entry: e, at: in, cause: p.Def(c.pointer),
		because: "this index depends on " + describeOrigin(d.WhyVaries(varying).Origin),
		advice:  "wrap the index in nonuniformEXT() or NonUniformResourceIndex(), right where it is used",
	}
	array := "an array of descriptors"
	if c.array != nil {
		f.subject = c.array.Label()
		array = f.subject
	}
	f.message = array + " is indexed by a value that varies, and the access is not marked NonUniform"
	if halfMarked {
		f.message = array + " is indexed by a value that is marked NonUniform, but the mark does not reach the access"
		f.advice = "mark the resource itself where it is used, as in nonuniformEXT(sampler2D(t[i], s)), or use a newer compiler"
	}
	if halfMarked && in.Opcode.Class() == spv.ClassAtomic {
		f.unsure = true // glslang leaves the mark off every atomic on a buffer, and the source cannot add it
		f.advice = "the compiler dropped the mark; serve one descriptor at a time in a loop over subgroupBroadcastFirst(index)"
	}
	p.report(f)
}
