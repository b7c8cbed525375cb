package recipe

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/gpu/vk"
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

const tessellation = link.TessellationControl | link.TessellationEvaluation

// state returns fixed-function state under which all that the shaders read is unknown, and all that they write is used.
func (c chain) state() wire.Graphics {
	g := wire.Graphics{Topology: uint32(c.topology()), Samples: 1}
	if vertex := c.at(link.Vertex); vertex != nil {
		vertex.feedAttributes(&g)
	}
	if c.at(tessellation) != nil {
		g.PatchControlPoints = cmp.Or(c.at(link.TessellationControl).inputVertices(), c.patchVertices())
	}
	if fragment := c.at(link.Fragment); fragment != nil {
		fragment.attach(&g)
	}
	if slices.ContainsFunc(c, func(s *Shader) bool { return s.has(spv.CapabilityMultiView) }) {
		const twoViews = 0b11
		g.ViewMask = twoViews
	}
	return g
}

var topologies = map[spv.ExecutionMode]link.Topology{
	spv.ExecutionModeInputPoints:             link.PointList,
	spv.ExecutionModeInputLines:              link.LineList,
	spv.ExecutionModeInputLinesAdjacency:     link.LineListWithAdjacency,
	spv.ExecutionModeInputTrianglesAdjacency: link.TriangleListWithAdjacency,
}

func (c chain) topology() link.Topology {
	if c.at(tessellation) != nil {
		return link.PatchList
	}
	for mode, topology := range topologies {
		if c.hasMode(link.Geometry, mode) {
			return topology
		}
	}
	// A driver drops a point's size, and its coordinates, unless points are drawn.
	if c.at(link.Geometry) == nil && c.usesBuiltIn(spv.BuiltInPointSize, spv.BuiltInPointCoord) {
		return link.PointList
	}
	return link.TriangleList
}

func (c chain) hasMode(stages link.Stages, modes ...spv.ExecutionMode) bool {
	return slices.ContainsFunc(c, func(s *Shader) bool {
		return s.Bit&stages != 0 && slices.ContainsFunc(s.entry.Modes, func(m reflect.Mode) bool { return slices.Contains(modes, m.Mode) })
	})
}

func (c chain) usesBuiltIn(wanted ...spv.BuiltIn) bool {
	return slices.ContainsFunc(c, func(s *Shader) bool {
		return slices.ContainsFunc(s.entry.Interface, func(v reflect.InterfaceVariable) bool {
			builtIn := v.Decorations.BuiltIn()
			return v.Accessed && builtIn.Known && slices.Contains(wanted, builtIn.V)
		})
	})
}

// mostPatchVertices is gl_MaxPatchVertices, the length of a per-vertex input whose real one is not known.
const mostPatchVertices = 32

// inputVertices returns how many vertices the stage says that it reads, or 0. s may be nil.
func (s *Shader) inputVertices() uint32 {
	if s == nil {
		return 0
	}
	for _, v := range s.entry.Interface {
		if !v.IsOutput() && v.PerVertex && v.Path == "" && v.Type.Length.V < mostPatchVertices {
			return uint32(v.Type.Length.V)
		}
	}
	return 0
}

// patchVertices returns the size of the patch between the tessellation stages.
func (c chain) patchVertices() uint32 {
	for _, s := range c {
		if mode, has := s.entry.Mode(spv.ExecutionModeOutputVertices); has && s.Bit&tessellation != 0 {
			return min(max(mode.Arguments.At(0).Word(), 1), mostPatchVertices)
		}
	}
	usual := uint32(3)
	if c.hasMode(tessellation, spv.ExecutionModeQuads) {
		usual = 4
	}
	return cmp.Or(c.at(link.TessellationEvaluation).inputVertices(), usual)
}

// mostLocations is past any device's limit, and bounds the work that a module can ask for.
const mostLocations = 256

// columns yields each scalar or vector among the inputs or the outputs, with its first location.
func (s *Shader) columns(outputs bool) iter.Seq2[uint32, *reflect.InterfaceVariable] {
	return func(yield func(uint32, *reflect.InterfaceVariable) bool) {
		for i := range s.entry.Interface {
			v := &s.entry.Interface[i]
			if v.IsOutput() != outputs || !v.Location.Known || v.Format() == "" {
				continue
			}
			step := max(columnOf(v).Locations.V, 1)
			for at := int64(0); at < min(v.LocationCount.V, mostLocations); at += step {
				if !yield(uint32(min(v.Location.V+at, mostLocations)), v) {
					return
				}
			}
		}
	}
}

func columnOf(v *reflect.InterfaceVariable) *reflect.Type {
	t := v.Single.Innermost()
	if t.Opcode == spv.OpTypeMatrix {
		return t.Element
	}
	return t
}

// feedAttributes gives each input the format of its own type, in one interleaved buffer.
func (s *Shader) feedAttributes(g *wire.Graphics) {
	formats := map[uint32]vulkan.Format{}
	for location, v := range s.columns(false) {
		formats[location], _ = vulkan.FormatNamed(v.Format())
		if v.Decorations.Has(spv.DecorationComponent) {
			formats[location] = wholeTexel(columnOf(v), vk.FormatR32g32b32a32Sfloat)
		}
	}
	var offset uint32
	for _, location := range slices.Sorted(maps.Keys(formats)) {
		g.Attributes = append(g.Attributes, wire.Attribute{Location: location, Format: uint32(formats[location]), Offset: offset})
		spec, _ := formats[location].Spec()
		offset += uint32(spec.Bytes+3) &^ 3
	}
	if offset > 0 {
		g.VertexBindings = []wire.VertexBinding{{Stride: offset}}
	}
}

// wholeTexel returns a format of four components that suits the numbers in t.
func wholeTexel(t *reflect.Type, forFloats vulkan.Format) vulkan.Format {
	switch number := t.Component().Number; {
	case number.Float:
		return forFloats
	case number.Signed:
		return vk.FormatR32g32b32a32Sint
	}
	return vk.FormatR32g32b32a32Uint
}

// attach gives a fragment shader an attachment for each output and each subpass input.
func (s *Shader) attach(g *wire.Graphics) {
	set := func(formats []uint32, at int, t *reflect.Type) []uint32 {
		formats = append(formats, make([]uint32, max(at+1-len(formats), 0))...)
		formats[at] = uint32(wholeTexel(t, vk.FormatR16g16b16a16Sfloat))
		return formats
	}
	for location, v := range s.columns(true) {
		g.ColorFormats = set(g.ColorFormats, int(location), columnOf(v))
		g.DualSource = g.DualSource || v.Decorations.Int(spv.DecorationIndex).V == 1
	}
	perSample := s.has(spv.CapabilitySampleRateShading) || s.has(spv.CapabilityInterpolationFunction) ||
		chain{s}.usesBuiltIn(spv.BuiltInSampleMask)
	for _, b := range s.module.Bindings {
		if b.DescriptorType != reflect.InputAttachment {
			continue
		}
		perSample = perSample || b.Image.MS != 0
		first := b.Decorations.Int(spv.DecorationInputAttachmentIndex).V
		for at := first; at < min(first+max(b.Count.V, 1), mostLocations); at++ {
			g.InputFormats = set(g.InputFormats, int(at), b.Type.Innermost().Element)
		}
	}
	if perSample {
		g.Samples = 4
	}
}

// applyState puts what was recorded in the place of what the shaders suggest.
func applyState(g *wire.Graphics, recorded *link.Pipeline) {
	if input := recorded.LinkedVertexInput(); input != nil {
		g.Attributes, g.VertexBindings, g.DynamicStride = nil, nil, input.DynamicStride
		for _, a := range input.Attributes {
			g.Attributes = append(g.Attributes, wire.Attribute{Location: a.Location, Binding: a.Binding, Format: uint32(a.Format), Offset: a.Offset})
		}
		for _, b := range input.Bindings {
			g.VertexBindings = append(g.VertexBindings, wire.VertexBinding{Binding: b.Binding, Stride: b.Stride})
		}
	}
	var attachments uint32
	for _, part := range recorded.Parts() {
		g.PatchControlPoints = cmp.Or(part.PatchControlPoints, g.PatchControlPoints)
		g.Discards = g.Discards || part.Discards
		g.AlphaToCoverage = g.AlphaToCoverage || part.AlphaToCoverage
		g.ViewMask = cmp.Or(part.ViewMask, g.ViewMask)
		if part.Assembly != nil && part.Assembly.Topology <= link.PatchList {
			g.Topology = uint32(part.Assembly.Topology)
		}
		attachments = max(attachments, part.ColorAttachments)
	}
	// A count of none may only mean that blending is dynamic, and must not delete every output.
	if attachments > 0 && int(attachments) < len(g.ColorFormats) {
		g.ColorFormats = g.ColorFormats[:attachments]
	}
}

func checkState(p *wire.Pipeline, limits wire.Limits) error {
	var locations, buffers int64
	for _, a := range p.Attributes {
		locations, buffers = max(locations, int64(a.Location)+1), max(buffers, int64(a.Binding)+1)
	}
	for _, b := range p.VertexBindings {
		buffers = max(buffers, int64(b.Binding)+1)
	}
	return cmp.Or(
		pastLimit("vertex attributes", locations, limits.Attributes),
		pastLimit("vertex buffers", buffers, limits.VertexBindings),
		pastLimit("colour attachments", int64(len(p.ColorFormats)), limits.ColorAttachments),
	)
}
