package link

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Layout is a pipeline layout. Pipelines may share one, and none changes it.
type Layout struct {
	Sets          []*Set // in order of number
	SetCount      int64  // with the holes
	PushConstants []Range
	// Merged marks a layout that was worked out from the shaders, and not recorded.
	Merged bool

	judge    sync.Once
	findings []Finding // that rest on the layout alone
}

// Set is a descriptor set layout at its place in a pipeline layout.
type Set struct {
	Number int64
	// SetLayout is nil when its record is missing.
	*SetLayout
}

// SetLayout is a descriptor set layout.
type SetLayout struct {
	Push            bool      `json:",omitempty"`
	UpdateAfterBind bool      `json:",omitempty"`
	InBuffer        bool      `json:",omitempty"` // it is for a descriptor buffer
	PerStage        bool      `json:",omitempty"` // each stage has its own binding numbers
	Bindings        []Binding // in order of number
}

// Binding is one binding of a set layout.
type Binding struct {
	Binding uint32
	Type    DescriptorType
	Count   int64 // bytes, for an inline uniform block
	Stages  Stages
	Mutable []DescriptorType `json:",omitempty"` // what a mutable binding may hold
	Flags   BindingFlags     `json:",omitempty"`

	// In a merged layout:
	Name      string `json:"-"`
	Unbounded bool   `json:"-"` // some stage has a runtime array, and Count is the least that will do
	firstUser *Stage
}

// BindingFlags is a VkDescriptorBindingFlags.
type BindingFlags uint32

// The flags of a binding.
const (
	UpdatedAfterBind BindingFlags = 1 << iota
	UpdatedWhilePending
	PartiallyBound
	VariableCount
)

// Range is a push constant range.
type Range struct {
	Stages       Stages
	Offset, Size int64
}

// End returns the offset of the first byte after the range.
func (r Range) End() int64 { return r.Offset + r.Size }

func (r Range) bytes() string { return fmt.Sprintf("bytes %d to %d", r.Offset, r.End()-1) }

// set returns the set of this number, or nil.
func (l *Layout) set(number int64) *Set {
	i, found := slices.BinarySearchFunc(l.Sets, number, func(s *Set, n int64) int { return cmp.Compare(s.Number, n) })
	if !found {
		return nil
	}
	return l.Sets[i]
}

func (s *SetLayout) search(number uint32) (int, bool) {
	return slices.BinarySearchFunc(s.Bindings, number, func(b Binding, n uint32) int { return cmp.Compare(b.Binding, n) })
}

// numbered returns the bindings of one number: in a per-stage set there may be several.
func (s *SetLayout) numbered(number uint32) []Binding {
	start, _ := s.search(number)
	end := start
	for end < len(s.Bindings) && s.Bindings[end].Binding == number {
		end++
	}
	return s.Bindings[start:end]
}

// DescriptorType is a VkDescriptorType.
type DescriptorType uint32

// The descriptor types.
const (
	Sampler DescriptorType = iota
	CombinedImageSampler
	SampledImage
	StorageImage
	UniformTexelBuffer
	StorageTexelBuffer
	UniformBuffer
	StorageBuffer
	DynamicUniformBuffer
	DynamicStorageBuffer
	InputAttachment

	InlineUniformBlock               DescriptorType = 1000138000
	AccelerationStructure            DescriptorType = 1000150000
	AccelerationStructureNV          DescriptorType = 1000165000
	Mutable                          DescriptorType = 1000351000
	SampleWeightImage                DescriptorType = 1000440000
	BlockMatchImage                  DescriptorType = 1000440001
	Tensor                           DescriptorType = 1000460000
	PartitionedAccelerationStructure DescriptorType = 1000570000
)

// suits lists the descriptor types that can serve each kind of variable. The first has the kind's name.
var suits = map[reflect.DescriptorType][]DescriptorType{
	reflect.Sampler:               {Sampler, CombinedImageSampler},
	reflect.CombinedImageSampler:  {CombinedImageSampler},
	reflect.SampledImage:          {SampledImage, CombinedImageSampler},
	reflect.StorageImage:          {StorageImage},
	reflect.UniformTexelBuffer:    {UniformTexelBuffer},
	reflect.StorageTexelBuffer:    {StorageTexelBuffer},
	reflect.UniformBuffer:         {UniformBuffer, DynamicUniformBuffer, InlineUniformBlock},
	reflect.StorageBuffer:         {StorageBuffer, DynamicStorageBuffer},
	reflect.InputAttachment:       {InputAttachment},
	reflect.AccelerationStructure: {AccelerationStructure, AccelerationStructureNV, PartitionedAccelerationStructure},
	reflect.SampleWeightImage:     {SampleWeightImage, SampledImage, CombinedImageSampler},
	reflect.BlockMatchImage:       {BlockMatchImage, SampledImage, CombinedImageSampler},
	reflect.Tensor:                {Tensor},
}

var descriptorTypeNames = nameDescriptorTypes()

func nameDescriptorTypes() map[DescriptorType]string {
	names := map[DescriptorType]string{
		DynamicUniformBuffer:             "UNIFORM_BUFFER_DYNAMIC",
		DynamicStorageBuffer:             "STORAGE_BUFFER_DYNAMIC",
		InlineUniformBlock:               "INLINE_UNIFORM_BLOCK",
		AccelerationStructureNV:          "ACCELERATION_STRUCTURE_NV",
		Mutable:                          "MUTABLE_EXT",
		PartitionedAccelerationStructure: "PARTITIONED_ACCELERATION_STRUCTURE_NV",
	}
	for name, types := range suits {
		names[types[0]] = string(name)
	}
	return names
}

// String returns Vulkan's name without its prefix, or else the number.
func (t DescriptorType) String() string {
	if name, known := descriptorTypeNames[t]; known {
		return name
	}
	return fmt.Sprint(uint32(t))
}
