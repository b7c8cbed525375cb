package diff

import (
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/variants"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// family names the variants of one source, on both sides.
type family struct{ label, source string }

// definesByFile holds the variants of a family in one build.
type definesByFile map[*file]provenance.Defines

// byDefines pairs variants whose paths have changed, as all of a source's do when it gains or loses a define.
func (p *pairing) byDefines() error {
	if !p.bothHaveUnpaired() {
		return nil
	}
	var families [2]map[family]definesByFile
	err := inBoth(func(side int) (err error) {
		families[side], err = p.familiesOf(&p.builds[side])
		return err
	})
	if err != nil {
		return err
	}
	for key, after := range families[newSide] {
		before := families[oldSide][key]
		oldNames, newNames := before.names(), after.names()
		if len(oldNames)+len(newNames) == 0 { // a source's name alone, such as main.hlsl, proves too little
			continue
		}
		p.moved = append(p.moved, joinAlike([2]map[string]*file{before.lowestBy(newNames), after.lowestBy(oldNames)})...)
	}
	return nil
}

func (p *pairing) familiesOf(b *build) (map[family]definesByFile, error) {
	files := make(map[provenance.File]*file, len(b.files))
	for _, f := range b.files {
		files[f.File] = f
	}
	families := map[family]definesByFile{}
	return families, b.EachVariant(func(where provenance.File, _ int64, variant provenance.Variant) {
		if f := files[where]; f != nil && variant.Source != "" {
			key := family{p.labelOf(f), variant.Source}
			if families[key] == nil {
				families[key] = definesByFile{}
			}
			families[key][f] = variant.Defines
		}
	})
}

func (d definesByFile) names() []string {
	return provenance.DefineNames(slices.Collect(maps.Values(d)))
}

// lowestBy returns the unpaired variants in which each define that the other build lacks has its lowest value.
// Their key is the rest of their defines.
func (d definesByFile) lowestBy(theirNames []string) map[string]*file {
	files := slices.Collect(maps.Keys(d))
	own := slices.DeleteFunc(d.names(), func(name string) bool { return slices.Contains(theirNames, name) })
	for _, name := range own {
		compare := func(a, b *file) int {
			return variants.CompareValues(d[a].Setting(name).Value, d[b].Setting(name).Value)
		}
		lowest := slices.MinFunc(files, compare)
		files = slices.DeleteFunc(files, func(f *file) bool { return compare(f, lowest) != 0 })
	}
	unique := uniqueBy(files, func(f *file) string {
		shared := maps.Clone(d[f])
		maps.DeleteFunc(shared, func(name, _ string) bool { return slices.Contains(own, name) })
		return shared.JSON()
	})
	maps.DeleteFunc(unique, func(_ string, f *file) bool { return f == nil || f.twin != nil })
	return unique
}
