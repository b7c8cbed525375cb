package verdict

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/sourcepath"
	"github.com/spvdb/spvdb/internal/policy"
)

// variantIndex knows what the files of a run were compiled from. It is safe for concurrent use.
type variantIndex struct {
	finder *sourcepath.Finder
	of     map[provenance.File]provenance.Variant

	once     sync.Once
	families map[sourcepath.Family][]provenance.Defines
}

func newVariantIndex(roots Roots) *variantIndex {
	return &variantIndex{finder: sourcepath.NewFinder(roots.RootDir)}
}

func (v *variantIndex) members(family sourcepath.Family) []provenance.Defines {
	v.once.Do(func() {
		v.families = map[sourcepath.Family][]provenance.Defines{}
		for file, variant := range v.of {
			key := v.finder.FamilyOf(&file, variant.Source)
			v.families[key] = append(v.families[key], variant.Defines)
		}
	})
	return v.families[family]
}

// SetVariants says what the files were compiled from. A waiver with sources needs that before any finding.
func (r *Run) SetVariants(variants map[provenance.File]provenance.Variant) {
	r.Result.variants.of = variants
}

// Sources returns what finds the source files that findings name.
func (r *Result) Sources() *sourcepath.Finder { return r.variants.finder }

// Reach is how far some findings extend among the variants of their sources.
type Reach struct {
	Files  []*provenance.File
	Builds int // that those are in
	// Variants and Sources count the families of those files. They are 0 if some file's family is not known.
	Variants, Sources int
	families          int // a source has one in each build
	// With is what all of the files are compiled with, and not all the variants.
	With []provenance.Setting
}

// Reach takes findings in the order of their files.
func (r *Result) Reach(findings []Finding) Reach {
	var reach Reach
	for i, f := range findings {
		if i == 0 || f.Compare(findings[i-1].File) != 0 {
			reach.Files = append(reach.Files, f.File)
		}
		if i == 0 || f.Label != findings[i-1].Label {
			reach.Builds++
		}
	}
	var some, all []provenance.Defines
	families, sources := map[sourcepath.Family]bool{}, map[string]bool{}
	for _, file := range reach.Files {
		variant, known := r.variants.of[*file]
		if !known {
			return reach
		}
		some = append(some, variant.Defines)
		if family := r.Sources().FamilyOf(file, variant.Source); !families[family] {
			families[family], sources[family.Source] = true, true
			all = append(all, r.variants.members(family)...)
		}
	}
	reach.families = len(families)
	reach.Variants, reach.Sources, reach.With = len(all), len(sources), provenance.Distinguishing(some, all)
	return reach
}

// String returns such as "in 64 of 128 variants, all with SHADOWS=1". It is empty for one file with no other variant.
func (r Reach) String() string {
	files, builds := len(r.Files), ""
	if r.Builds > 1 {
		builds = " across " + render.Count(r.Builds, "build")
	}
	switch {
	case files <= 1 && r.Variants <= 1:
		return ""
	case r.Variants <= r.families:
		return "in " + render.Count(files, "file") + builds
	}
	text := fmt.Sprintf("in %s of %s", humanize.Comma(int64(files)), render.Count(r.Variants, "variant"))
	if r.Sources > 1 {
		text += " of " + render.Count(r.Sources, "source")
	}
	text += builds
	switch {
	case r.With == nil:
		return text
	case files == 1:
		return text + ", with " + provenance.Phrase(r.With)
	}
	return text + ", all with " + provenance.Phrase(r.With)
}

// Naming is [Reach.String] with one of the files.
func (r Reach) Naming(file string) string {
	text := r.String()
	switch {
	case text == "":
		return "in " + file
	case len(r.Files) == 1:
		return text + ": " + file
	}
	return text + "; one is " + file
}

// isFromSourceOf reports whether a finding's line, or its module's main file, is in a waiver's sources.
func (r *Run) isFromSourceOf(waiver int, f Finding) bool {
	covers := func(name string) bool {
		if name == "" {
			return false
		}
		w := &r.policy.Waivers[waiver]
		file := r.Result.Sources().Find(f.File, name)
		if file == "" {
			return w.CoversSource(policy.Name{sourcepath.Tail(name)})
		}
		return slices.ContainsFunc(r.namer.Names(r.options.Roots.RootName(filepath.Dir(file)), filepath.Base(file), nil), w.CoversSource)
	}
	return r.policy.Waivers[waiver].Sources == nil || covers(f.SourceFile) || covers(r.Result.variants.of[*f.File].Source)
}
