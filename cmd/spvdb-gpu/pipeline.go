//go:build linux && (amd64 || arm64)

package main

import (
	"maps"
	"slices"
	"time"
	"unsafe"

	"github.com/spvdb/spvdb/internal/gpu/vk"
	"github.com/spvdb/spvdb/internal/gpu/wire"
)

// compilation makes the objects of one pipeline. After an error it makes no more.
type compilation struct {
	*gpu
	*wire.Pipeline
	flags   uint32
	cleanup []func()
	err     error
}

func (g *gpu) compile(p *wire.Pipeline) (result wire.Result) {
	start := time.Now()
	c := &compilation{gpu: g, Pipeline: p, flags: vk.PipelineCreateCaptureStatisticsBitKHR}
	if p.WantCode {
		c.flags |= vk.PipelineCreateCaptureInternalRepresentationsBitKHR
	}
	if g.device == 0 {
		c.err = g.openDevice()
	} else if pipeline := c.pipeline(); c.err == nil {
		result.Executables, c.err = c.executables(pipeline)
	}
	if c.err != nil {
		result.Refusal = c.err.Error()
	}
	for _, destroy := range slices.Backward(c.cleanup) {
		destroy()
	}
	result.Nanoseconds = time.Since(start).Nanoseconds()
	return result
}

type (
	creator[Info any] = func(device uintptr, info *Info, allocator unsafe.Pointer, handle *uintptr) vk.Result
	destroyer         = func(device, handle uintptr, allocator unsafe.Pointer)
)

func create[Info any](c *compilation, info *Info, construct creator[Info], destroy destroyer) (handle uintptr) {
	if c.err == nil {
		c.err = check(construct(c.device, info, nil, &handle))
	}
	if c.err == nil {
		c.cleanup = append(c.cleanup, func() { destroy(c.device, handle, nil) })
	}
	return handle
}

// createPipeline is [create] for the commands that take a cache and a count.
func createPipeline[Info any](c *compilation, info *Info, construct func(uintptr, uintptr, uint32, *Info, unsafe.Pointer, *uintptr) vk.Result) uintptr {
	one := func(device uintptr, info *Info, allocator unsafe.Pointer, handle *uintptr) vk.Result {
		return construct(device, 0, 1, info, allocator, handle)
	}
	return create(c, info, one, c.DestroyPipeline)
}

func (c *compilation) pipeline() uintptr {
	layout := c.layout()
	var stages []vk.PipelineShaderStageCreateInfo
	for _, s := range c.Stages {
		stages = append(stages, c.stage(s))
	}
	switch bit := c.Stages[0].Bit; {
	case bit == vk.ShaderStageComputeBit:
		info := vk.ComputePipelineCreateInfo{Flags: c.flags, Stage: stages[0], Layout: layout}
		return createPipeline(c, info.Typed(), c.CreateComputePipelines)
	case bit >= vk.ShaderStageRaygenBitKHR:
		return c.rayPipeline(stages, layout)
	}
	return c.graphicsPipeline(stages, layout)
}

func (c *compilation) stage(s wire.Stage) vk.PipelineShaderStageCreateInfo {
	code := vk.ShaderModuleCreateInfo{CodeSize: uintptr(4 * len(s.Code)), PCode: first(s.Code)}
	stage := vk.PipelineShaderStageCreateInfo{
		Stage: s.Bit, Flags: s.Flags, PName: cString(s.Entry), PSpecializationInfo: specialization(s.Constants),
		Module: create(c, code.Typed(), c.CreateShaderModule, c.DestroyShaderModule),
	}
	if s.SubgroupSize != 0 {
		size := vk.PipelineShaderStageRequiredSubgroupSizeCreateInfo{RequiredSubgroupSize: s.SubgroupSize}
		stage.PNext = unsafe.Pointer(size.Typed())
	}
	return *stage.Typed()
}

func specialization(constants map[uint32][]byte) *vk.SpecializationInfo {
	if len(constants) == 0 {
		return nil
	}
	var entries []vk.SpecializationMapEntry
	var data []byte
	for _, id := range slices.Sorted(maps.Keys(constants)) {
		entries = append(entries, vk.SpecializationMapEntry{ConstantID: id, Offset: count(data), Size: uintptr(len(constants[id]))})
		data = append(data, constants[id]...)
	}
	return &vk.SpecializationInfo{
		MapEntryCount: count(entries), PMapEntries: first(entries), DataSize: uintptr(len(data)), PData: unsafe.Pointer(first(data)),
	}
}

func (c *compilation) layout() uintptr {
	var sets []uintptr
	for _, set := range c.Sets {
		sets = append(sets, create(c, setLayout(set), c.CreateDescriptorSetLayout, c.DestroyDescriptorSetLayout))
	}
	var ranges []vk.PushConstantRange
	for _, r := range c.PushConstants {
		ranges = append(ranges, vk.PushConstantRange{StageFlags: r.Stages, Offset: r.Offset, Size: r.Size})
	}
	info := vk.PipelineLayoutCreateInfo{
		SetLayoutCount: count(sets), PSetLayouts: first(sets), PushConstantRangeCount: count(ranges), PPushConstantRanges: first(ranges),
	}
	return create(c, info.Typed(), c.CreatePipelineLayout, c.DestroyPipelineLayout)
}

func setLayout(set wire.Set) *vk.DescriptorSetLayoutCreateInfo {
	var bindings []vk.DescriptorSetLayoutBinding
	var lists []vk.MutableDescriptorTypeListEXT
	hasMutable := false
	for _, b := range set.Bindings {
		bindings = append(bindings, vk.DescriptorSetLayoutBinding{
			Binding: b.Binding, DescriptorType: b.Type, DescriptorCount: b.Count, StageFlags: b.Stages,
		})
		lists = append(lists, vk.MutableDescriptorTypeListEXT{DescriptorTypeCount: count(b.Mutable), PDescriptorTypes: first(b.Mutable)})
		hasMutable = hasMutable || len(b.Mutable) > 0
	}
	info := vk.DescriptorSetLayoutCreateInfo{BindingCount: count(bindings), PBindings: first(bindings)}
	if set.Push {
		info.Flags |= vk.DescriptorSetLayoutCreatePushDescriptorBit
	}
	if set.UpdateAfterBind {
		info.Flags |= vk.DescriptorSetLayoutCreateUpdateAfterBindPoolBit
	}
	if hasMutable {
		mutable := vk.MutableDescriptorTypeCreateInfoEXT{MutableDescriptorTypeListCount: count(lists), PMutableDescriptorTypeLists: first(lists)}
		info.PNext = unsafe.Pointer(mutable.Typed())
	}
	return info.Typed()
}

func (c *compilation) rayPipeline(stages []vk.PipelineShaderStageCreateInfo, layout uintptr) uintptr {
	var groups []vk.RayTracingShaderGroupCreateInfoKHR
	for _, g := range c.Groups {
		groups = append(groups, *vk.RayTracingShaderGroupCreateInfoKHR{
			Type: g.Type, GeneralShader: g.General, ClosestHitShader: g.ClosestHit, AnyHitShader: g.AnyHit, IntersectionShader: g.Intersection,
		}.Typed())
	}
	info := vk.RayTracingPipelineCreateInfoKHR{
		Flags: c.flags, Layout: layout, MaxPipelineRayRecursionDepth: c.RayRecursionDepth,
		StageCount: count(stages), PStages: first(stages), GroupCount: count(groups), PGroups: first(groups),
	}
	atOnce := func(device, cache uintptr, n uint32, info *vk.RayTracingPipelineCreateInfoKHR, allocator unsafe.Pointer, handle *uintptr) vk.Result {
		return c.CreateRayTracingPipelinesKHR(device, 0, cache, n, info, allocator, handle)
	}
	return createPipeline(c, info.Typed(), atOnce)
}
