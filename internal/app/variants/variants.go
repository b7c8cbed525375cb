// Package variants says, for each source, which of its variants differ, and what each define does to them.
package variants

import (
	"cmp"
	"context"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/sourcepath"
)

// Result is the families, with the most variants that can go first.
type Result struct {
	Families []Family `json:"families"`
	// Unplaced counts the files of which neither source nor defines are known.
	Unplaced int `json:"files_with_no_source"`
	// GPU is whose the measured figures are. It is zero if there are none.
	GPU metric.Compiler `json:"measured_on,omitzero"`
}

// Family is the variants of one source in one build.
type Family struct {
	Label  string              `json:"label,omitempty"`
	Source maybe.Value[string] `json:"source"`
	// Root is what the paths start from. It is unknown for a family in several roots, whose paths then start with theirs.
	Root     maybe.Value[string] `json:"root"`
	Variants int                 `json:"variants"`
	Distinct int                 `json:"distinct"`
	Defines  []Define            `json:"defines"`
	Aliases  map[string]string   `json:"aliases"` // from each variant that can go to the one that stays
	// Unreadable are variants with no module. Nothing else here counts them.
	Unreadable []string `json:"unreadable"`

	Members []Member `json:"-"` // by root and path
}

// Member is one variant.
type Member struct {
	provenance.File
	ModuleID int64
	Defines  provenance.Defines
	Hash     string // the canonical one

	figures figures
}

// Selection picks families by their source and files. Nil picks all.
type Selection func(source string, members []Member) bool

// Holding picks the family of one file.
func Holding(file provenance.File) Selection {
	return func(_ string, members []Member) bool {
		return slices.ContainsFunc(members, func(m Member) bool { return m.File == file })
	}
}

// Find analyses the families of a corpus. It decodes only the modules of those that are selected.
func Find(ctx context.Context, db corpus.Corpus, selection Selection) (Result, error) {
	return FindOn(ctx, db, selection, "")
}

// FindOn is [Find] with the GPU figures of the compiler that is named, or else of the one that has most.
func FindOn(ctx context.Context, db corpus.Corpus, selection Selection, gpu string) (Result, error) {
	result := Result{Families: []Family{}}
	if err := db.SQL().GetContext(ctx, &result.Unplaced, `SELECT count(*) FROM files`); err != nil {
		return result, err
	}
	finder := sourcepath.NewFinder(db.RootDir)
	groups := map[sourcepath.Family][]Member{}
	err := db.EachVariant(func(f provenance.File, moduleID int64, variant provenance.Variant) {
		key := finder.FamilyOf(&f, variant.Source)
		groups[key] = append(groups[key], Member{File: f, ModuleID: moduleID, Defines: variant.Defines})
		result.Unplaced--
	})
	if err != nil {
		return result, err
	}
	for key, members := range groups {
		if selection == nil || selection(key.Source, members) {
			result.Families = append(result.Families, newFamily(key, members))
		}
	}
	if result.GPU, err = chooseCompiler(db, gpu); err != nil {
		return result, err
	}
	if err := examine(ctx, db, result.Families, result.GPU); err != nil {
		return result, err
	}
	for i := range result.Families {
		result.Families[i].analyse()
	}
	slices.SortFunc(result.Families, func(a, b Family) int {
		return cmp.Or(
			cmp.Compare(len(b.Aliases), len(a.Aliases)), cmp.Compare(b.Variants, a.Variants),
			cmp.Compare(a.Source.V, b.Source.V), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Root.V, b.Root.V),
		)
	})
	return result, nil
}

// IsWhole reports whether every variant could be read.
func (r Result) IsWhole() bool {
	return !slices.ContainsFunc(r.Families, func(f Family) bool { return len(f.Unreadable) > 0 })
}

func newFamily(key sourcepath.Family, members []Member) Family {
	slices.SortFunc(members, func(a, b Member) int { return a.Compare(&b.File) })
	root := members[0].Root
	f := Family{
		Label:      key.Label,
		Source:     maybe.If(key.Source, key.Source != ""),
		Root:       maybe.If(root, root == members[len(members)-1].Root),
		Unreadable: []string{},
	}
	for _, m := range members {
		if m.ModuleID == 0 {
			f.Unreadable = append(f.Unreadable, f.PathOf(m))
		} else {
			f.Members = append(f.Members, m)
		}
	}
	return f
}

// PathOf returns what Aliases and Unreadable call a member.
func (f *Family) PathOf(m Member) string {
	if f.Root.Known {
		return m.Path
	}
	return (&provenance.File{Root: m.Root, Path: m.Path}).String()
}

func (f *Family) analyse() {
	stays := map[string]string{}
	f.Aliases = map[string]string{}
	for _, m := range f.Members {
		if first, repeated := stays[m.Hash]; repeated {
			f.Aliases[f.PathOf(m)] = first
		} else {
			stays[m.Hash] = f.PathOf(m)
		}
	}
	f.Variants, f.Distinct = len(f.Members), len(stays)
	f.Defines = definesOf(f.Members)
}
