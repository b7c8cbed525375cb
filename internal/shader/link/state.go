package link

import (
	"slices"

	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// State is the fixed-function state that a rule looks at. It is stored as JSON.
type State struct {
	VertexInput        *VertexInput `json:",omitempty"`
	Assembly           *Assembly    `json:",omitempty"`
	Discards           bool         `json:",omitempty"` // nothing is rasterized
	PatchControlPoints uint32       `json:",omitempty"`
	Viewports          uint32       `json:",omitempty"` // if there are several
	AlphaToCoverage    bool         `json:",omitempty"`
	ColorAttachments   uint32       `json:",omitempty"`
	ViewMask           uint32       `json:",omitempty"` // of dynamic rendering
	// Features holds the [vulkan.Feature.Number] of each feature that the state needs whatever the shaders are.
	Features []string `json:",omitempty"`

	Groups            []Group `json:",omitempty"`
	RayRecursionDepth uint32  `json:",omitempty"`
	PayloadSize       uint32  `json:",omitempty"`
	HitAttributeSize  uint32  `json:",omitempty"`

	// IsExecutable marks a recorded graphics pipeline that is no library: its parts hold all of its state.
	IsExecutable bool `json:",omitempty"`
	// MayBeCoarse marks a shading rate or a density map, under which a fragment can span several pixels.
	MayBeCoarse bool `json:",omitempty"`
}

// VertexInput describes the vertex buffers.
type VertexInput struct {
	Attributes    []Attribute
	Bindings      []VertexBinding
	DynamicStride bool `json:",omitempty"`
}

// Attribute feeds one vertex input.
type Attribute struct {
	Location, Binding, Offset uint32
	Format                    vulkan.Format
}

// VertexBinding is one vertex buffer.
type VertexBinding struct{ Binding, Stride uint32 }

// Group is a ray tracing shader group. Its shaders are positions among the stages.
type Group struct {
	Type                                                              GroupType
	GeneralShader, ClosestHitShader, AnyHitShader, IntersectionShader uint32
}

// GroupType is a VkRayTracingShaderGroupTypeKHR.
type GroupType uint32

// The types of group.
const (
	GeneralGroup GroupType = iota
	TrianglesGroup
	ProceduralGroup
)

// Assembly is the input assembly.
type Assembly struct {
	Topology Topology
	// IsDynamic leaves only the topology's class fixed, and on some devices not even that.
	IsDynamic bool `json:",omitempty"`
}

// excuse takes a finding about the topology's class off the devices on which a draw may choose another.
func (a *Assembly) excuse(f *Finding) {
	if a.IsDynamic {
		f.unlessOffered(vulkan.AnyTopology)
	}
}

// Topology is a VkPrimitiveTopology.
type Topology uint32

// The topologies.
const (
	PointList Topology = iota
	LineList
	LineStrip
	TriangleList
	TriangleStrip
	TriangleFan
	LineListWithAdjacency
	LineStripWithAdjacency
	TriangleListWithAdjacency
	TriangleStripWithAdjacency
	PatchList
)

// IsList reports whether the topology is a list of points, lines or triangles.
func (t Topology) IsList() bool {
	return slices.Contains([]Topology{PointList, LineList, TriangleList, LineListWithAdjacency, TriangleListWithAdjacency}, t)
}

// primitive is what a geometry shader can take.
type primitive struct {
	class     string
	adjacency bool
}

func (p primitive) String() string {
	if p.adjacency {
		return p.class + " with adjacency"
	}
	return p.class
}

var (
	points    = primitive{class: "points"}
	lines     = primitive{class: "lines"}
	triangles = primitive{class: "triangles"}
	patches   = primitive{class: "patches"}

	adjacentLines     = primitive{lines.class, true}
	adjacentTriangles = primitive{triangles.class, true}
)

func (t Topology) primitive() primitive {
	switch t {
	case PointList:
		return points
	case LineList, LineStrip:
		return lines
	case LineListWithAdjacency, LineStripWithAdjacency:
		return adjacentLines
	case TriangleListWithAdjacency, TriangleStripWithAdjacency:
		return adjacentTriangles
	case PatchList:
		return patches
	}
	return triangles
}

// inputPrimitive returns what a geometry shader takes, if it says.
func (s *Stage) inputPrimitive() (primitive, bool) {
	switch {
	case s.has(spv.ExecutionModeInputPoints):
		return points, true
	case s.has(spv.ExecutionModeInputLines):
		return lines, true
	case s.has(spv.ExecutionModeInputLinesAdjacency):
		return adjacentLines, true
	case s.has(spv.ExecutionModeInputTrianglesAdjacency):
		return adjacentTriangles, true
	}
	return triangles, s.has(spv.ExecutionModeTriangles)
}
