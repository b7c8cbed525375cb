package recorded

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// Bits of a pipeline's flags.
const (
	libraryFlag        = 0x800
	densityMapFlag     = 0x40_0000
	descriptorHeapFlag = 0x10_0000_0000
)

// The sType of each structure that is read.
const (
	renderingStructure    = 1000044002
	rateImageStructure    = 1000164000
	subgroupSizeStructure = 1000225001
	rateStructure         = 1000226001
	librariesStructure    = 1000290000
	partsStructure        = 1000320002
	rateEnumStructure     = 1000326002
	wideFlagsStructure    = 1000470005
)

// Values of VkDynamicState.
const (
	dynamicRate          = 1000226000
	dynamicTopology      = 1000267002
	dynamicStride        = 1000267005
	dynamicVertexInput   = 1000352000
	dynamicControlPoints = 1000377000
	dynamicDiscard       = 1000377001
	dynamicRateImage     = 1000455030
)

// The parts of a graphics pipeline that a library can hold.
const (
	vertexInputPart      = 1
	preRasterizationPart = 2
	allParts             = 15
)

const pointList = 0

type libraryList struct{ Libraries []reference }

type rawPipeline struct {
	Flags  uint64
	Layout reference
	Stage  *rawStage
	Stages []rawStage
	PNext  chain

	DynamicState     struct{ DynamicState []int64 }
	VertexInputState *struct {
		Attributes []link.Attribute
		Bindings   []link.VertexBinding
	}
	InputAssemblyState *struct{ Topology uint32 }
	ViewportState      struct{ PNext chain }
	RasterizationState struct{ RasterizerDiscardEnable uint32 }
	TessellationState  struct{ PatchControlPoints uint32 }
	ColorBlendState    struct{ Attachments []struct{} }

	MaxPipelineRayRecursionDepth uint32
	LibraryInfo                  libraryList
	LibraryInterface             struct{ MaxPipelineRayHitAttributeSize uint32 }
}

type rawStage struct {
	Stage              link.Stages
	Module             reference
	Name               string
	SpecializationInfo struct {
		DataSize   uint64
		Data       []byte
		MapEntries []struct {
			ConstantID, Offset uint32
			Size               uint64
		}
	}
	PNext chain
}

func (r *Record) convertPipeline(raw *rawPipeline) (pipeline, error) {
	var linked libraryList
	var parts *struct{ Flags uint32 }
	var rendering struct{ ColorAttachmentFormats []int64 }
	flags := struct{ Flags uint64 }{raw.Flags}
	err := raw.PNext.read(map[int64]any{
		librariesStructure: &linked, partsStructure: &parts, renderingStructure: &rendering, wideFlagsStructure: &flags,
	})
	if err != nil {
		return pipeline{}, err
	}
	r.Library = flags.Flags&libraryFlag != 0
	p := pipeline{Layout: raw.Layout, Libraries: slices.Concat(linked.Libraries, raw.LibraryInfo.Libraries)}
	if flags.Flags&descriptorHeapFlag != 0 {
		p.Layout = ""
	}
	if p.Stages, err = raw.stages(); err != nil {
		return pipeline{}, err
	}
	if len(p.Stages)+len(p.Libraries) == 0 && !r.Library {
		return pipeline{}, errors.New("it has no stage and no library")
	}
	switch {
	case r.Tag != container.GraphicsPipeline:
		p.RayRecursionDepth = raw.MaxPipelineRayRecursionDepth
		p.HitAttributeSize = raw.LibraryInterface.MaxPipelineRayHitAttributeSize
		return p, nil
	case parts != nil:
		raw.readState(&p, parts.Flags)
	case !r.Library && len(p.Libraries) == 0:
		raw.readState(&p, allParts)
	}
	p.ColorAttachments = uint32(max(len(raw.ColorBlendState.Attachments), len(rendering.ColorAttachmentFormats)))
	p.IsExecutable = !r.Library
	p.MayBeCoarse, err = raw.mayBeCoarse(flags.Flags)
	return p, err
}

// mayBeCoarse reports whether the pipeline has any state that bears on the size of a fragment.
func (raw *rawPipeline) mayBeCoarse(flags uint64) (bool, error) {
	var rate *struct{}
	structures := slices.Concat(raw.PNext, raw.ViewportState.PNext)
	err := structures.read(map[int64]any{rateStructure: &rate, rateEnumStructure: &rate, rateImageStructure: &rate})
	dynamic := raw.DynamicState.DynamicState
	isDynamic := slices.Contains(dynamic, dynamicRate) || slices.Contains(dynamic, dynamicRateImage)
	return rate != nil || isDynamic || flags&densityMapFlag != 0, err
}

// readState keeps the state of these parts that is not dynamic.
func (raw *rawPipeline) readState(p *pipeline, parts uint32) {
	isStatic := func(state int64) bool { return !slices.Contains(raw.DynamicState.DynamicState, state) }
	has := func(bit link.Stages) bool {
		return slices.ContainsFunc(p.Stages, func(s stage) bool { return s.Bit == bit })
	}
	if parts&vertexInputPart != 0 && !has(link.Mesh) {
		if state := raw.VertexInputState; state != nil && isStatic(dynamicVertexInput) {
			p.VertexInput = &link.VertexInput{
				Attributes: state.Attributes, Bindings: state.Bindings, DynamicStride: !isStatic(dynamicStride),
			}
		}
		assembly := raw.InputAssemblyState
		p.DrawsPoints = assembly != nil && assembly.Topology == pointList && isStatic(dynamicTopology)
	}
	if parts&preRasterizationPart != 0 {
		p.Discards = raw.RasterizationState.RasterizerDiscardEnable != 0 && isStatic(dynamicDiscard)
		if has(link.TessellationControl) && isStatic(dynamicControlPoints) {
			p.PatchControlPoints = raw.TessellationState.PatchControlPoints
		}
	}
}

func (raw *rawPipeline) stages() (stages []stage, err error) {
	if raw.Stage != nil {
		raw.Stages = append(raw.Stages, *raw.Stage)
	}
	for i := range raw.Stages {
		s, err := raw.Stages[i].convert()
		if err != nil {
			return nil, fmt.Errorf("stage %d: %w", i, err)
		}
		stages = append(stages, s)
	}
	return stages, nil
}

func (raw *rawStage) convert() (stage, error) {
	info := raw.SpecializationInfo
	if bits.OnesCount32(uint32(raw.Stage)) != 1 {
		return stage{}, fmt.Errorf("%#x is not one stage", uint32(raw.Stage))
	}
	if uint64(len(info.Data)) < info.DataSize {
		return stage{}, fmt.Errorf("it has %d of its %d bytes of specialization data", len(info.Data), info.DataSize)
	}
	var subgroups struct{ RequiredSubgroupSize uint32 }
	err := raw.PNext.read(map[int64]any{subgroupSizeStructure: &subgroups})
	s := stage{Bit: raw.Stage, Module: raw.Module, Entry: raw.Name, SubgroupSize: subgroups.RequiredSubgroupSize}
	s.Data = info.Data[:info.DataSize]
	for _, e := range info.MapEntries {
		s.Entries = append(s.Entries, link.MapEntry{ID: e.ConstantID, Offset: e.Offset, Size: e.Size})
	}
	return s, err
}
