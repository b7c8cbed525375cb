package needs

import (
	"fmt"
	"math"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// modeValue returns the first argument of an execution mode, or 0 when the entry point lacks it.
func (c *collector) modeValue(mode spv.ExecutionMode) maybe.Int {
	if m, ok := c.entry.Mode(mode); ok {
		return maybe.Number(m.Arguments.At(0).Word())
	}
	return maybe.Number(0)
}

// stage covers what follows from the execution model and its modes.
func (c *collector) stage() {
	vertices, primitives := c.modeValue(spv.ExecutionModeOutputVertices), c.modeValue(spv.ExecutionModeOutputPrimitivesEXT)
	switch e := c.entry; {
	case e.Is(spv.ExecutionModelGeometry):
		c.feature(vulkan.GeometryShader, "")
		c.limit(vulkan.GeometryVertices, vertices, Need{})
		c.limit(vulkan.GeometryInvocations, c.modeValue(spv.ExecutionModeInvocations), Need{})
	case e.Is(spv.ExecutionModelTessellationControl, spv.ExecutionModelTessellationEvaluation):
		c.feature(vulkan.TessellationShader, "")
		c.limit(vulkan.PatchSize, vertices, Need{})
	case e.Is(spv.ExecutionModelMeshEXT):
		c.feature(vulkan.MeshShader, "")
		c.limit(vulkan.MeshVertices, vertices, Need{})
		c.limit(vulkan.MeshPrimitives, primitives, Need{})
	case e.Is(spv.ExecutionModelMeshNV):
		c.feature(vulkan.MeshShaderNV, "")
		c.limit(vulkan.MeshVerticesNV, vertices, Need{})
		c.limit(vulkan.MeshPrimitivesNV, primitives, Need{})
	case e.Is(spv.ExecutionModelTaskEXT):
		c.feature(vulkan.TaskShader, "")
	case e.Is(spv.ExecutionModelTaskNV):
		c.feature(vulkan.TaskShaderNV, "")
	}
	for _, m := range c.entry.Modes {
		switch m.Mode {
		case spv.ExecutionModeLocalSizeId:
			c.feature(vulkan.LocalSizeID, "")
		case spv.ExecutionModeIsolines:
			c.feature(vulkan.Isolines, "")
		case spv.ExecutionModePointMode:
			c.feature(vulkan.PointMode, "")
		}
	}
}

func (c *collector) workgroup() {
	e := c.entry
	both := reflect.Memory{
		Least: maybe.Add(e.Shared.Least, e.Payload.Least), Most: maybe.Add(e.Shared.Most, e.Payload.Most),
		IsDefault: e.Shared.IsDefault || e.Payload.IsDefault,
	}
	switch {
	case e.Is(spv.ExecutionModelGLCompute):
		c.workgroupSize(vulkan.ComputeWorkgroup)
		c.memory(vulkan.ComputeSharedMemory, e.Shared)
	case e.Is(spv.ExecutionModelTaskEXT):
		c.workgroupSize(vulkan.TaskWorkgroup)
		c.memory(vulkan.TaskSharedMemory, e.Shared)
		c.memory(vulkan.TaskPayload, e.Payload)
		c.memory(vulkan.TaskPayloadAndShared, both)
	case e.Is(spv.ExecutionModelMeshEXT):
		c.workgroupSize(vulkan.MeshWorkgroup)
		c.memory(vulkan.MeshSharedMemory, e.Shared)
		c.memory(vulkan.MeshPayloadAndShared, both)
	}
	for _, v := range e.Variables {
		if v.StorageClass == spv.StorageClassWorkgroup && v.Initializer != 0 {
			c.feature(vulkan.ZeroInitialize, v.Label())
		}
	}
}

func (c *collector) workgroupSize(limits vulkan.WorkgroupLimits) {
	size := c.entry.LocalSize
	if _, byTile := c.entry.Mode(spv.ExecutionModeTileShadingRateQCOM); byTile {
		return // the driver chooses the size
	}
	need, invocations := Need{Demand: Demand{IsDefault: c.entry.LocalSizeIsDefault}}, maybe.Number(1)
	for axis, n := range size {
		if n != maybe.Number(1) {
			c.limit(limits.Size[axis], n, need)
		}
		invocations = product(invocations, n)
	}
	if invocations != maybe.Number(1) {
		need.Reason = fmt.Sprintf("%v x %v x %v", size[0], size[1], size[2])
		c.limit(limits.Invocations, invocations, need)
	}
}

// product stops at the largest int64, which is past every limit, where a size would become unknown.
func product(a, b maybe.Int) maybe.Int {
	if p := maybe.Mul(a, b); p.Known || !a.Known || !b.Known {
		return p
	}
	return maybe.Of[int64](math.MaxInt64)
}

func (c *collector) memory(l *vulkan.Limit, m reflect.Memory) {
	need := Need{Demand: Demand{IsDefault: m.IsDefault}}
	if m.Most.V > m.Least.V {
		need.Most = m.Most.V
	}
	c.limit(l, m.Least, need)
}

func (c *collector) floatControls() {
	denorms, rounding := map[uint32]spv.ExecutionMode{}, map[uint32]spv.ExecutionMode{}
	for _, m := range c.entry.Modes {
		if m.Arguments.Len() == 0 {
			continue
		}
		width := m.Arguments.At(0).Word()
		c.feature(vulkan.FloatControls[vulkan.FloatControl{Mode: m.Mode, Width: width}], "")
		switch m.Mode {
		case spv.ExecutionModeDenormPreserve, spv.ExecutionModeDenormFlushToZero:
			denorms[width] = m.Mode
		case spv.ExecutionModeRoundingModeRTE, spv.ExecutionModeRoundingModeRTZ:
			rounding[width] = m.Mode
		case spv.ExecutionModeFPFastMathDefault:
			target, _ := m.Arguments.Named("Target Type")
			flags, _ := m.Arguments.Named("Fast-Math Mode")
			if t := c.Type(target.ID()); t != nil {
				c.fastMath(t, spv.FPFastMathMode(c.Constant(flags.ID()).Count().V), m.Mode.String())
			}
		}
	}
	c.independence(vulkan.DenormIndependence, denorms)
	c.independence(vulkan.RoundingIndependence, rounding)
}

func (c *collector) independence(of vulkan.Independence, modes map[uint32]spv.ExecutionMode) {
	differ := func(a, b uint32) bool {
		first, hasFirst := modes[a]
		second, hasSecond := modes[b]
		return hasFirst && hasSecond && first != second
	}
	switch {
	case differ(16, 64):
		c.feature(of.OfAll, "")
	case differ(32, 16) || differ(32, 64):
		c.feature(of.Of32Bit, "")
	}
}

// fastMath asks for signed zeros, infinities and NaNs to be kept unless the flags give up all three.
func (c *collector) fastMath(t *reflect.Type, flags spv.FPFastMathMode, reason string) {
	const givenUp = spv.FPFastMathModeNSZ | spv.FPFastMathModeNotInf | spv.FPFastMathModeNotNaN
	if n := t.Component().Number; n.Float && flags&givenUp != givenUp && flags&spv.FPFastMathModeFast == 0 {
		c.feature(vulkan.FloatControls[vulkan.FloatControl{Mode: spv.ExecutionModeSignedZeroInfNanPreserve, Width: n.Width}], reason)
	}
}

func (c *collector) fastMathDecorations() {
	for _, d := range c.Decorations {
		def := c.Def(d.Target())
		if d.Kind != spv.DecorationFPFastMathMode || def == nil {
			continue
		}
		flags, reason := spv.FPFastMathMode(d.Arguments.At(0).Word()), at(def, "with FPFastMathMode")
		for op := range def.Operands().All() {
			if op.Kind().IsID() {
				c.fastMath(c.ValueType(op.ID()), flags, reason)
			}
		}
	}
}
