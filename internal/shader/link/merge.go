package link

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Assemble makes a pipeline of analysed stages that a person named, with the least layout that
// they need together. It is an error if no pipeline could hold them all.
func Assemble(name string, stages []*Stage) (*Pipeline, error) {
	if len(stages) == 0 {
		return nil, errors.New("there is no entry point that a pipeline could run")
	}
	p := &Pipeline{Name: name, Kind: stages[0].Bit.kind(), Stages: slices.Clone(stages)}
	slices.SortStableFunc(p.Stages, func(a, b *Stage) int {
		return cmp.Or(cmp.Compare(a.Bit.place(), b.Bit.place()), cmp.Compare(a.Bit, b.Bit))
	})
	for i := 1; i < len(p.Stages); i++ {
		if err := checkNeighbours(p.Stages[i-1], p.Stages[i]); err != nil {
			return nil, err
		}
	}
	p.Layout = mergeLayout(p.running())
	return p, nil
}

// CompleteVariant gives an engine's variant the least layout that its analysed stages need. It leaves other pipelines alone.
func (p *Pipeline) CompleteVariant() {
	if p.IsVariant {
		p.Layout = mergeLayout(p.running())
	}
}

func checkNeighbours(a, b *Stage) error {
	switch {
	case a.Bit == b.Bit && a.Bit.kind() != RayTracing:
		return fmt.Errorf("%s of %s and %s of %s are both %s shaders, and a pipeline has one",
			a.Entry, a.Module, b.Entry, b.Module, a.Bit.Words())
	case a.Bit.kind() != b.Bit.kind(), a.Bit&meshShading != 0 && b.Bit&(meshShading|Fragment) == 0:
		return fmt.Errorf("%v and %v cannot be in one pipeline", a, b)
	}
	return nil
}

func mergeLayout(stages []*Stage) *Layout {
	l := &Layout{Merged: true, PushConstants: mergeRanges(stages)}
	sets := map[int64]*Set{}
	for _, s := range stages {
		for _, d := range s.Shader.descriptors {
			if sets[d.set] == nil {
				sets[d.set] = &Set{d.set, &SetLayout{}}
			}
			sets[d.set].merge(s, d)
			l.SetCount = max(l.SetCount, d.set+1)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(sets)) {
		l.Sets = append(l.Sets, sets[number])
	}
	return l
}

// merge makes room for a variable. Where no type suits all users, the first keeps the binding.
func (s *SetLayout) merge(user *Stage, d descriptor) {
	wanted := suits[d.kind]
	i, found := s.search(d.binding)
	if !found {
		first := Binding{Binding: d.binding, Type: wanted[0], Name: d.name, firstUser: user}
		s.Bindings = slices.Insert(s.Bindings, i, first)
	}
	b := &s.Bindings[i]
	canCombine := (b.Type == Sampler || b.Type == SampledImage) && slices.Contains(wanted, CombinedImageSampler)
	if canCombine && !slices.Contains(wanted, b.Type) {
		b.Type = CombinedImageSampler
	}
	b.Stages |= user.Bit
	b.Count = max(b.Count, d.count.V, 1)
	b.Unbounded = b.Unbounded || !d.count.Known
}

// mergeRanges gives each stage one range, which stages with the same bytes share.
func mergeRanges(stages []*Stage) (ranges []Range) {
	byStage := map[Stages]Range{}
	for _, s := range stages {
		for _, block := range s.Shader.pushBlocks {
			start, end := block.Offset, block.End()
			if earlier, has := byStage[s.Bit]; has {
				start, end = min(start, earlier.Offset), max(end, earlier.End())
			}
			start -= start % rangeAlignment
			end += (rangeAlignment - end%rangeAlignment) % rangeAlignment
			byStage[s.Bit] = Range{s.Bit, start, end - start}
		}
	}
	for _, bit := range slices.Sorted(maps.Keys(byStage)) {
		own := byStage[bit]
		i := slices.IndexFunc(ranges, func(r Range) bool { return r.Offset == own.Offset && r.Size == own.Size })
		if i < 0 {
			ranges = append(ranges, own)
		} else {
			ranges[i].Stages |= bit
		}
	}
	return ranges
}
