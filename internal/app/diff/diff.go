// Package diff compares two builds of the same shaders.
package diff

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Diff is what changed from an old build to a new one.
type Diff struct {
	Added        []string      `json:"added"`
	Removed      []string      `json:"removed"`
	Changed      []string      `json:"changed"`
	DebugOnly    []string      `json:"debug_only"`
	Unchanged    int           `json:"unchanged"`
	Unreadable   []Unreadable  `json:"unreadable"`
	Gained       []Requirement `json:"requirements_gained"`
	Lost         []Requirement `json:"requirements_lost"`
	Layout       []Change      `json:"layout_changes"`
	Instructions Instructions  `json:"instructions"`
	Renamed      []Rename      `json:"renamed"`
	Costs        []CostChange  `json:"cost_changes"`
	Hazards      []Hazard      `json:"new_hazards"`
	// Unanalysed has the modules whose costs and hazards are not known.
	Unanalysed []Unreadable `json:"unanalysed"`
}

// Unreadable is a file that could not be compared.
type Unreadable struct {
	Build string `json:"build"` // old or new
	Path  string `json:"path"`
	Error string `json:"error"`
}

// Requirement is a capability, extension, feature or SPIR-V version, and the files that gained or lost it.
type Requirement struct {
	Kind  string   `json:"kind"`
	Name  string   `json:"name"`
	Paths []string `json:"paths"`
}

// Change is one difference in what a shader shares with the application or with other stages.
type Change struct {
	Path string `json:"path"`
	Kind string `json:"kind"` // binding, layout or interface
	What string `json:"what"`
	Old  string `json:"old,omitempty"`
	New  string `json:"new,omitempty"`
}

// Instructions counts code, without debug instructions, over the files that both builds have.
type Instructions struct {
	Old    int64    `json:"old"`
	New    int64    `json:"new"`
	Helped []Growth `json:"helped"`
	Hurt   []Growth `json:"hurt"`
}

// Growth is one file's instruction counts.
type Growth struct {
	Path string `json:"path"`
	Old  int64  `json:"old"`
	New  int64  `json:"new"`
}

type file struct {
	provenance.File
	module, instructions int64
	sha256, codeHash     string
	failure              string
}

func readFiles(db corpus.Corpus) (files []*file, err error) {
	if err := db.RequireComplete(); err != nil {
		return nil, err
	}
	// Twenty bytes of each hash tell modules apart, in less room.
	var next file
	listing := corpus.Listing{
		With: "modules",
		Columns: `coalesce(code_instruction_count, 0), coalesce(unhex(substr(sha256, 1, 40)), ''),
			coalesce(unhex(substr(code_hash, 1, 40)), ''), coalesce(error, reflection_error, '')`,
		Into: []any{&next.instructions, &next.sha256, &next.codeHash, &next.failure},
	}
	err = db.EachFile(listing, func(f provenance.File, moduleID int64) error {
		next.File, next.module = f, moduleID
		files = append(files, new(next))
		return nil
	})
	return files, err
}

// builds holds the files of the old build and of the new, by path.
type builds [2]map[string]*file

var sideNames = [2]string{"old", "new"}

// byPath keys both builds' files by path. Where a build has a path twice, root and label tell those apart.
func byPath(lists [2][]*file) (keyed builds) {
	repeated := map[string]bool{}
	for _, files := range lists {
		seen := map[string]bool{}
		for _, f := range files {
			if seen[f.Path] {
				repeated[f.Path] = true
			}
			seen[f.Path] = true
		}
	}
	for i, files := range lists {
		keyed[i] = map[string]*file{}
		for _, f := range files {
			if repeated[f.Path] {
				keyed[i][f.String()] = f
			} else {
				keyed[i][f.Path] = f
			}
		}
	}
	return keyed
}

// Compare matches files by path, and follows those that were renamed.
func Compare(ctx context.Context, before, after corpus.Corpus) (*Diff, error) {
	files, err := readBuilds(before, after)
	if err != nil {
		return nil, err
	}
	return compare(ctx, before, after, files)
}

// CompareFiles is [Compare] for two named files. If each holds one module, those are matched whatever their names.
func CompareFiles(ctx context.Context, before, after corpus.Corpus) (*Diff, error) {
	files, err := readBuilds(before, after)
	if err != nil {
		return nil, err
	}
	files.pairOnlyFiles()
	return compare(ctx, before, after, files)
}

// inBoth reads the two builds at once. If both fail, the error is the old one's.
func inBoth(before, after corpus.Corpus, read func(side int, db corpus.Corpus) error) error {
	newErr := make(chan error)
	go func() { newErr <- read(1, after) }()
	oldErr := read(0, before)
	return cmp.Or(oldErr, <-newErr)
}

func readBuilds(before, after corpus.Corpus) (keyed builds, err error) {
	var lists [2][]*file
	err = inBoth(before, after, func(side int, db corpus.Corpus) (err error) {
		lists[side], err = readFiles(db)
		return err
	})
	if err != nil {
		return keyed, err
	}
	if len(lists[0])+len(lists[1]) == 0 {
		return keyed, errors.New("nothing to compare: neither build has a SPIR-V module")
	}
	return byPath(lists), nil
}

func compare(ctx context.Context, before, after corpus.Corpus, keyed builds) (*Diff, error) {
	d := &Diff{
		Added: []string{}, Removed: []string{}, Renamed: []Rename{}, Changed: []string{}, DebugOnly: []string{},
		Unreadable: []Unreadable{}, Unanalysed: []Unreadable{}, Layout: []Change{}, Costs: []CostChange{}, Hazards: []Hazard{},
		Instructions: Instructions{Helped: []Growth{}, Hurt: []Growth{}},
	}
	oldPaths := keyed.followRenames()
	for _, path := range slices.Sorted(maps.Keys(oldPaths)) {
		d.Renamed = append(d.Renamed, Rename{oldPaths[path], path})
	}
	paths := slices.AppendSeq(slices.Collect(maps.Keys(keyed[0])), maps.Keys(keyed[1]))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		d.classify(path, keyed[0][path], keyed[1][path])
	}
	moved := func(a, b Growth) int {
		return cmp.Compare(max(b.New-b.Old, b.Old-b.New), max(a.New-a.Old, a.Old-a.New))
	}
	slices.SortStableFunc(d.Instructions.Helped, moved)
	slices.SortStableFunc(d.Instructions.Hurt, moved)
	if err := d.compareRequirements(before, after, keyed); err != nil {
		return nil, err
	}
	if err := d.compareCode(ctx, before, after, keyed); err != nil {
		return nil, err
	}
	slices.SortStableFunc(d.Costs, func(a, b CostChange) int { return cmp.Compare(b.growth(), a.growth()) })
	return d, nil
}

func (d *Diff) classify(path string, before, after *file) {
	for i, f := range []*file{before, after} {
		if f != nil && f.failure != "" {
			d.Unreadable = append(d.Unreadable, Unreadable{sideNames[i], path, f.failure})
		}
	}
	switch {
	case before == nil:
		d.Added = append(d.Added, path)
		return
	case after == nil:
		d.Removed = append(d.Removed, path)
		return
	case before.module == 0 || after.module == 0:
		return
	case before.sha256 == after.sha256:
		d.Unchanged++
	case before.codeHash == after.codeHash:
		d.DebugOnly = append(d.DebugOnly, path)
	default:
		d.Changed = append(d.Changed, path)
	}
	counts, g := &d.Instructions, Growth{path, before.instructions, after.instructions}
	counts.Old, counts.New = counts.Old+g.Old, counts.New+g.New
	if g.New < g.Old {
		counts.Helped = append(counts.Helped, g)
	} else if g.New > g.Old {
		counts.Hurt = append(counts.Hurt, g)
	}
}
