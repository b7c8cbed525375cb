package needs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

var workgroupTopic = Topic{
	Name:     "Workgroups",
	Doc:      "Shared memory that fits only without padding is a warning.",
	Features: []*vulkan.Feature{localSizeID, zeroInitialize},
	Limits:   append(computeWorkgroup.all(), computeSharedMemory, splitBarrierMemory),
	onEntry:  checkWorkgroup,
	onCode:   []handler{onOpcodes(checkSplitBarrier, spv.OpControlBarrierArriveEXT, spv.OpControlBarrierWaitEXT)},
}

// The causes that several limits share.
const (
	workgroupSize = "workgroup size"
	sharedMemory  = "shared memory"
)

// workgroupLimits are the limits on one kind of workgroup.
type workgroupLimits struct {
	size        [3]*vulkan.Limit
	invocations *vulkan.Limit
}

func (w workgroupLimits) all() []*vulkan.Limit { return append(w.size[:], w.invocations) }

var (
	localSizeID = feature("maintenance4", runtime+"LocalSizeId-06434",
		"the workgroup size is given by LocalSizeId")
	zeroInitialize = feature("shaderZeroInitializeWorkgroupMemory", runtime+"shaderZeroInitializeWorkgroupMemory-06372",
		"a Workgroup variable has an initializer")

	computeWorkgroup = workgroupLimits{
		size: [3]*vulkan.Limit{
			limit("maxComputeWorkGroupSize[0]", runtime+"x-06429", "workgroup size in x", 128, 256),
			limit("maxComputeWorkGroupSize[1]", runtime+"y-06430", "workgroup size in y", 128, 256),
			limit("maxComputeWorkGroupSize[2]", runtime+"z-06431", "workgroup size in z", 64),
		},
		invocations: limit("maxComputeWorkGroupInvocations", runtime+"x-06432", "invocations in a workgroup", 128, 256),
	}
	computeSharedMemory = limit("maxComputeSharedMemorySize", runtime+"Workgroup-06530",
		"bytes of shared memory", 16384)
	splitBarrierMemory = sharedMemoryBeside("a split barrier", runtime+"OpControlBarrierArriveEXT-13562",
		"ShaderSplitBarrierPropertiesEXT::splitBarrierReservedSharedMemory").
		Under("ShaderSplitBarrierFeaturesEXT::shaderSplitBarrier")
)

// sharedMemoryBeside defines the limit on shared memory where the driver takes some for something else.
func sharedMemoryBeside(what, vuid string, reserve vulkan.Key) *vulkan.Limit {
	plain := computeSharedMemory
	return limit(plain.Key, vuid, plain.Measures+" beside "+what, plain.Floor(0)).Less(reserve)
}

func checkWorkgroup(c *collector) {
	if c.entry.Is(spv.ExecutionModelGLCompute) {
		c.workgroupSize(computeWorkgroup)
		c.sharedMemory(computeSharedMemory)
	}
	if c.hasMode(spv.ExecutionModeLocalSizeId) {
		e := c.byMode(spv.ExecutionModeLocalSizeId)
		if isGlslang(c.Generator) && c.Version >= vulkan.HighestSpirv(3) { // where it is glslang's choice
			e.cause, e.remedy = targetEnvironment, retarget(c.Generator)
		}
		c.feature(localSizeID, e)
	}
	for _, v := range c.entry.Variables {
		if v.StorageClass == spv.StorageClassWorkgroup && v.Initializer != 0 {
			c.feature(zeroInitialize, c.byVariable(v))
		}
	}
}

func checkSplitBarrier(c *collector, _ *spv.Instruction) {
	if c.entry.Is(spv.ExecutionModelGLCompute) && c.find(ForLimit(splitBarrierMemory, 0)) == nil {
		c.sharedMemory(splitBarrierMemory)
	}
}

// hasOwnSize reports whether the shader, and not the driver, chooses the size of its workgroup.
func (c *collector) hasOwnSize() bool { return !c.hasMode(spv.ExecutionModeTileShadingRateQCOM) }

func (c *collector) bySize() evidence {
	at := cmp.Or(c.byMode(spv.ExecutionModeLocalSize).at, c.byMode(spv.ExecutionModeLocalSizeId).at, c.byEntry().at)
	return evidence{at: at, isDefault: c.entry.LocalSizeIsDefault, cause: workgroupSize}
}

// invocations returns how many a workgroup has, and the evidence for that.
func (c *collector) invocations() (maybe.Int, evidence) {
	x, y, z := c.entry.LocalSize[0], c.entry.LocalSize[1], c.entry.LocalSize[2]
	return product(product(x, y), z), c.bySize().because(fmt.Sprintf("%v x %v x %v", x, y, z))
}

func (c *collector) workgroupSize(limits workgroupLimits) {
	one := maybe.Number(1)
	if !c.hasOwnSize() || c.entry.LocalSize == [3]maybe.Int{one, one, one} {
		return
	}
	for axis, n := range c.entry.LocalSize {
		if n != one {
			c.limit(limits.size[axis], n, c.bySize())
		}
	}
	invocations, e := c.invocations()
	c.limit(limits.invocations, invocations, e)
}

func (c *collector) sharedMemory(l *vulkan.Limit) {
	c.memory(l, c.entry.Shared, sharedMemory, spv.StorageClassWorkgroup)
}

// memory holds the variables of some storage classes to a limit, and points at the largest.
func (c *collector) memory(l *vulkan.Limit, m reflect.Memory, cause string, classes ...spv.StorageClass) {
	e := evidence{isDefault: m.IsDefault, cause: cause}
	if m.Most.V > m.Least.V {
		e.most = m.Most.V
	}
	largest := int64(-1)
	for _, v := range c.entry.Variables {
		if slices.Contains(classes, v.StorageClass) && v.Size().V > largest {
			largest, e.at = v.Size().V, c.Def(v.ID)
		}
	}
	c.limit(l, m.Least, e)
}
