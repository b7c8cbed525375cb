package recipe

import (
	"slices"

	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// unsizedCount is the descriptors that an array with no length gets.
const unsizedCount = 1024

func pastLimit(what string, wanted int64, limit uint32) error {
	if wanted <= int64(limit) {
		return nil
	}
	return wire.NotSupported.Because("it needs %d %s, and the driver has %d", wanted, what, limit)
}

func setLayout(p *wire.Pipeline, l *link.Layout, limits wire.Limits) error {
	if err := pastLimit("descriptor sets", l.SetCount, limits.Sets); err != nil {
		return err
	}
	p.Sets = make([]wire.Set, l.SetCount)
	for _, set := range l.Sets {
		p.Sets[set.Number] = convertSet(set.SetLayout)
	}
	for _, r := range l.PushConstants {
		if err := pastLimit("bytes of push constants", r.End(), limits.PushConstantBytes); err != nil {
			return err
		}
		p.PushConstants = append(p.PushConstants, wire.Range{Stages: uint32(r.Stages), Offset: uint32(r.Offset), Size: uint32(r.Size)})
	}
	return nil
}

func convertSet(from *link.SetLayout) wire.Set {
	set := wire.Set{Push: from.Push, UpdateAfterBind: from.UpdateAfterBind}
	for _, b := range from.Bindings {
		binding := wire.Binding{Binding: b.Binding, Type: uint32(b.Type), Count: uint32(b.Count), Stages: uint32(b.Stages)}
		if b.Unbounded {
			binding.Count = max(binding.Count, unsizedCount)
		}
		for _, t := range b.Mutable {
			binding.Mutable = append(binding.Mutable, uint32(t))
		}
		set.Bindings = append(set.Bindings, binding)
	}
	return set
}

// checkBindings refuses a layout that lacks what is used, as the driver would compile whatever its memory held.
func checkBindings(p *wire.Pipeline, used *link.Layout) error {
	for _, set := range used.Sets {
		for _, wanted := range set.Bindings {
			isWanted := func(b wire.Binding) bool { return b.Binding == wanted.Binding }
			if set.Number >= int64(len(p.Sets)) || !slices.ContainsFunc(p.Sets[set.Number].Bindings, isWanted) {
				return wire.Refused.Because("the layout has no binding %d in set %d", wanted.Binding, set.Number)
			}
		}
	}
	return nil
}
