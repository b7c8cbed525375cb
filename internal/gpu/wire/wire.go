// Package wire is what spvdb and spvdb-gpu say to each other, as gobs on standard input and output.
// The worker sends a [Device], and then a [Result] for each [Pipeline] that it is sent.
// The first pipeline is empty, and only has the worker make its logical device.
package wire

// Protocol changes with any of the types, so that programs of different releases refuse each other.
const Protocol = 1

// Device is what the worker found.
type Device struct {
	Protocol int
	Problem  string // why there is nothing to compile for

	Name         string
	Driver       string // its name and version
	Build        string // its pipelineCacheUUID, which tells apart two builds of one version
	Capabilities []uint32
	Limits       Limits
}

// Limits are those past which a driver would write outside its own arrays.
type Limits struct {
	Sets, PushConstantBytes, Attributes, VertexBindings, ColorAttachments uint32
}

// Pipeline is one pipeline to compile. Its first stage tells its kind. Numbers are Vulkan's.
type Pipeline struct {
	Stages        []Stage
	Sets          []Set
	PushConstants []Range
	Graphics
	Groups            []Group
	RayRecursionDepth uint32
	// WantCode asks for the machine code too.
	WantCode bool
}

// Stage is one shader.
type Stage struct {
	Bit, Flags   uint32
	Code         []uint32
	Entry        string
	Constants    map[uint32][]byte
	SubgroupSize uint32 // 0 for any
}

// Group is a ray tracing shader group. Its shaders are places among the stages.
type Group struct{ Type, General, ClosestHit, AnyHit, Intersection uint32 }

// Set is a descriptor set layout.
type Set struct {
	Push, UpdateAfterBind bool
	Bindings              []Binding
}

// Binding is one binding of a set.
type Binding struct {
	Binding, Type, Count, Stages uint32
	Mutable                      []uint32
}

// Range is a push constant range.
type Range struct{ Stages, Offset, Size uint32 }

// Graphics is the state of a graphics pipeline.
type Graphics struct {
	Attributes         []Attribute
	VertexBindings     []VertexBinding
	DynamicStride      bool
	Topology           uint32
	PatchControlPoints uint32
	Discards           bool
	Samples            uint32
	ViewMask           uint32
	ColorFormats       []uint32 // 0 where there is no attachment
	InputFormats       []uint32
	DualSource         bool
	AlphaToCoverage    bool
}

// Attribute feeds a vertex input.
type Attribute struct{ Location, Binding, Format, Offset uint32 }

// VertexBinding is a vertex buffer.
type VertexBinding struct{ Binding, Stride uint32 }

// Result is what the driver made of a pipeline.
type Result struct {
	Refusal     string // the error that the driver returned
	Executables []Executable
	// Nanoseconds is the time spent in the driver.
	Nanoseconds int64
}

// Executable is the machine code of one or more stages.
type Executable struct {
	Name       string
	Stages     uint32
	Statistics []Statistic
	Code       string
}

// Statistic is a figure under the driver's name for it. Its value is a number as JSON writes it, or null.
type Statistic struct{ Name, Value string }
