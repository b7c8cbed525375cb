package recorded

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/vulkan"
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
	divisorsStructure     = 1000190001
	subgroupSizeStructure = 1000225001
	rateStructure         = 1000226001
	librariesStructure    = 1000290000
	partsStructure        = 1000320002
	rateEnumStructure     = 1000326002
	wideFlagsStructure    = 1000470005
)

// The parts of a graphics pipeline that a library can hold.
const (
	vertexInputPart      = 1
	preRasterizationPart = 2
	fragmentPart         = 4
	outputPart           = 8
	allParts             = 15
)

type libraryList struct{ Libraries []reference }

type rawPipeline struct {
	Flags  uint64
	Layout reference
	Stage  *rawStage
	Stages []rawStage
	PNext  chain

	rawState

	Groups                       []link.Group
	MaxPipelineRayRecursionDepth uint32
	LibraryInfo                  libraryList
	LibraryInterface             struct{ MaxPipelineRayPayloadSize, MaxPipelineRayHitAttributeSize uint32 }
}

type rawStage struct {
	Flags              link.StageFlags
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
	var rendering *rawRendering
	flags := struct{ Flags uint64 }{raw.Flags}
	err := raw.PNext.read(map[int64]any{
		librariesStructure: &linked, partsStructure: &parts, renderingStructure: &rendering, wideFlagsStructure: &flags,
	})
	if err != nil {
		return pipeline{}, err
	}
	r.Library = flags.Flags&libraryFlag != 0
	p := pipeline{Form: currentForm, Layout: raw.Layout, Libraries: slices.Concat(linked.Libraries, raw.LibraryInfo.Libraries)}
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
		p.Groups, p.PayloadSize = raw.Groups, raw.LibraryInterface.MaxPipelineRayPayloadSize
		p.RayRecursionDepth = raw.MaxPipelineRayRecursionDepth
		p.HitAttributeSize = raw.LibraryInterface.MaxPipelineRayHitAttributeSize
		return p, nil
	case parts != nil:
		err = raw.readState(&p, parts.Flags, rendering)
	case !r.Library && len(p.Libraries) == 0:
		err = raw.readState(&p, allParts, rendering)
	}
	if err != nil {
		return pipeline{}, err
	}
	p.use(vulkan.GraphicsLibrary, r.Library)
	p.IsExecutable = !r.Library
	p.MayBeCoarse, err = raw.mayBeCoarse(flags.Flags)
	return p, err
}

// mayBeCoarse reports whether the pipeline has any state that bears on the size of a fragment.
func (raw *rawPipeline) mayBeCoarse(flags uint64) (bool, error) {
	var rate *struct{}
	structures := slices.Concat(raw.PNext, raw.ViewportState.PNext)
	err := structures.read(map[int64]any{rateStructure: &rate, rateEnumStructure: &rate, rateImageStructure: &rate})
	isDynamic := !raw.isStatic(dynamicRate, dynamicRateImage)
	return rate != nil || isDynamic || flags&densityMapFlag != 0, err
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
	s.Flags, s.Data = raw.Flags, info.Data[:info.DataSize]
	for _, e := range info.MapEntries {
		s.Entries = append(s.Entries, link.MapEntry{ID: e.ConstantID, Offset: e.Offset, Size: e.Size})
	}
	return s, err
}
