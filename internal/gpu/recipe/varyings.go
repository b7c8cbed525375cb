package recipe

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// passedOn are the built-ins that one stage hands to the next as it would any varying, with what they need.
var passedOn = map[spv.BuiltIn]spv.Capability{
	spv.BuiltInPosition:     spv.CapabilityShader,
	spv.BuiltInPointSize:    spv.CapabilityShader,
	spv.BuiltInClipDistance: spv.CapabilityClipDistance,
	spv.BuiltInCullDistance: spv.CapabilityCullDistance,
}

// varyings returns the inputs or outputs that another stage has to match. s may be nil.
func (s *Shader) varyings(outputs bool) (list []*reflect.InterfaceVariable) {
	if s == nil {
		return nil
	}
	for i := range s.entry.Interface {
		v := &s.entry.Interface[i]
		builtIn := v.Decorations.BuiltIn()
		_, isPassedOn := passedOn[builtIn.V]
		isUsers := v.Path == "" && !v.Variable.Everywhere(spv.DecorationBuiltIn) && !v.Variable.Everywhere(spv.DecorationPerTaskNV)
		if v.IsOutput() == outputs && (isUsers || builtIn.Known && isPassedOn && v.Accessed) {
			list = append(list, v)
		}
	}
	return list
}

// twin declares the other end of a varying, in an array of that many vertices unless that is 0.
func (p *partner) twin(v *reflect.InterfaceVariable, class spv.StorageClass, vertices uint32) id {
	holds := p.copyType(v.Single)
	if vertices > 0 {
		holds = p.array(holds, vertices)
	}
	variable := p.variable(class, holds)
	for _, d := range v.Decorations {
		if d.Kind == spv.DecorationBuiltIn || slices.Contains(memberDecorations, d.Kind) {
			p.decorate(variable, d.Kind, arguments(d)...)
		}
	}
	if builtIn := v.Decorations.BuiltIn(); builtIn.Known {
		p.require(passedOn[builtIn.V])
	}
	return variable
}

// produce writes every input of the next stage, which may be nil, and a position. In a stage whose
// outputs are arrays of so many vertices, it writes those of the vertex that the seed numbers.
func (p *partner) produce(next *Shader, vertices uint32) {
	const out = spv.StorageClassOutput
	index := p.seed
	store := func(variable, holds, value id, isArrayed bool) {
		if isArrayed {
			variable = p.op(spv.OpAccessChain, p.pointer(out, holds), variable, index)
		}
		p.body.add(spv.OpStore, variable, value)
	}
	hasPosition := false
	for _, v := range next.varyings(false) {
		length := vertices
		if v.Patch {
			length = 0
		}
		store(p.twin(v, out, length), p.copyType(v.Single), p.invent(v.Single), length > 0)
		builtIn := v.Decorations.BuiltIn()
		hasPosition = hasPosition || builtIn.Known && builtIn.V == spv.BuiltInPosition
	}
	// Where the next stage is not the rasterizer, the driver deletes this again.
	if !hasPosition {
		vec4 := p.vector(p.f32(), 4)
		holds := vec4
		if vertices > 0 {
			holds = p.array(vec4, vertices)
		}
		store(p.builtIn(out, spv.BuiltInPosition, holds), vec4, p.unknownVector(p.f32(), 4), vertices > 0)
	}
}

// consume reads every output of the stage before, for so many vertices if its inputs are arrays.
func (p *partner) consume(before *Shader, vertices uint32) {
	const in = spv.StorageClassInput
	isFragment := p.model == spv.ExecutionModelFragment
	for _, v := range before.varyings(true) {
		if isFragment && v.Decorations.BuiltIn().Known {
			continue // the rasterizer uses it
		}
		holds := p.copyType(v.Single)
		if vertices == 0 || v.Patch {
			variable := p.twin(v, in, 0)
			if isFragment && (v.PerPrimitive || !isInterpolated(v.Single)) {
				p.decorate(variable, spv.DecorationFlat)
			}
			if v.PerPrimitive {
				p.require(spv.CapabilityMeshShadingEXT, meshExtension)
			}
			p.absorb(p.op(spv.OpLoad, holds, variable), v.Single)
			continue
		}
		variable := p.twin(v, in, mostPatchVertices)
		vertex := p.op(spv.OpUMod, p.u32(), p.seed, p.constant(vertices)) // any of them may be read
		p.absorb(p.op(spv.OpLoad, holds, p.op(spv.OpAccessChain, p.pointer(in, holds), variable, vertex)), v.Single)
	}
}

func isInterpolated(t *reflect.Type) bool {
	t = t.Innermost().Component()
	if t.IsNumber() {
		return t.Number.Float && t.Number.Width <= 32
	}
	return !slices.ContainsFunc(t.Fields, func(f reflect.Field) bool { return !isInterpolated(f.Type) })
}
