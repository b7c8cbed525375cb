// Package diff compares two builds of the same shaders.
package diff

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/metric"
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

	Precision []PrecisionChange `json:"precision_changes"`
	Code      []CodeChange      `json:"code,omitzero"` // with [Options.Code]
	// Unanalysed has the modules whose costs and hazards are not known.
	Unanalysed []Unreadable `json:"unanalysed"`
	// Summary has each metric. It is empty if no cost moved, and unless [Options.Summary] asks for it.
	Summary []MetricSummary `json:"summary"`
	Gate    *Gate           `json:"gate,omitempty"`
	// GPUs says whose the measured figures are.
	GPUs []Compilers `json:"gpus,omitempty"`
	// Doubt says why some file that counts as added may have a twin. A gate refuses such a diff.
	Doubt string `json:"-"`

	files   [2]int
	modules int                        // distinct, in the new build
	places  map[string]provenance.File // of the files that differ, by the paths in the lists
	metrics metric.Set                 // those that both builds can have
	entries []entryPair                // of the files that changed, or whose measurements did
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

// Instructions counts those in functions, without debug instructions and declarations, over the files that both builds have.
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

func (g Growth) distance() int64 { return max(g.New-g.Old, g.Old-g.New) }

// Options says how to compare. The zero Options matches files by path, and decodes only those that differ.
type Options struct {
	// AnyName is for two named files. If each holds one module, those are matched whatever their names.
	AnyName bool
	// Summary sums up each metric. If any cost moved, its totals decode the files that did not change too, unless those are many.
	Summary bool
	Totals  bool       // however many they are
	Code    bool       // list the instructions that changed
	Metrics metric.Set // nil for all
	// GPUs names the compiler of both builds, or one for each, as [metric.FindCompiler] takes them. Nil is all that they share.
	GPUs []string
}

// Compare matches files by path, and follows those that were renamed.
func Compare(ctx context.Context, before, after corpus.Corpus, options Options) (*Diff, error) {
	b := &builds{{Corpus: before}, {Corpus: after}}
	err := inBoth(func(side int) (err error) {
		b[side], err = readBuild(b[side].Corpus)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(b[oldSide].files)+len(b[newSide].files) == 0 {
		return nil, errors.New("nothing to compare: neither build has a SPIR-V module")
	}
	d := newDiff(b, options)
	pairs, pairing, err := b.pairFiles(options.AnyName)
	if err != nil {
		return nil, err
	}
	d.Renamed, d.Doubt = pairing.renames(), pairing.doubt()
	differing, same := d.classify(b, pairs)
	if err := d.compareRequirements(b, differing); err != nil {
		return nil, err
	}
	if err := d.chooseCompilers(b, options.GPUs); err != nil {
		return nil, err
	}
	stored, err := d.readMeasurements(b, same)
	if err != nil {
		return nil, err
	}
	if err := d.compareModules(ctx, b, differing); err != nil {
		return nil, err
	}
	if same, err = d.compareRemeasured(ctx, b, same, stored); err != nil {
		return nil, err
	}
	d.listCostChanges()
	if options.Summary {
		err = d.summarize(ctx, &b[newSide], same, options.Totals)
	}
	return d, err
}

func newDiff(b *builds, options Options) *Diff {
	d := &Diff{
		Added: []string{}, Removed: []string{}, Changed: []string{}, DebugOnly: []string{},
		Unreadable: []Unreadable{}, Unanalysed: []Unreadable{}, Layout: []Change{}, Costs: []CostChange{}, Hazards: []Hazard{},
		Instructions: Instructions{Helped: []Growth{}, Hurt: []Growth{}},
		Summary:      []MetricSummary{}, Precision: []PrecisionChange{},

		files:   [2]int{len(b[oldSide].files), len(b[newSide].files)},
		modules: len(b[newSide].moduleIDs()),
		places:  map[string]provenance.File{},
		metrics: options.Metrics,
	}
	if options.Code {
		d.Code = []CodeChange{}
	}
	if d.metrics == nil {
		d.metrics = metric.All
	}
	return d
}

// classify lists each file. It returns those that were added, removed or changed, and those whose code is the same.
func (d *Diff) classify(b *builds, pairs []pair) (differing, same []pair) {
	same = pairs[:0]
	for _, p := range pairs {
		d.noteUnreadable(b, p)
		before, after := p.files[oldSide], p.files[newSide]
		switch {
		case before == nil:
			d.Added, differing = append(d.Added, p.name), append(differing, p)
		case after == nil:
			d.Removed, differing = append(d.Removed, p.name), append(differing, p)
		case before.module == 0 || after.module == 0:
			continue
		case before.sha256 == after.sha256:
			d.Unchanged++
			same = append(same, p)
		case before.codeHash == after.codeHash:
			d.DebugOnly, same = append(d.DebugOnly, p.name), append(same, p)
		default:
			d.Changed, differing = append(d.Changed, p.name), append(differing, p)
		}
		if before != nil && after != nil {
			d.Instructions.add(Growth{p.name, before.instructions, after.instructions})
		}
		if before == nil || after == nil || before.sha256 != after.sha256 {
			d.locate(b, p)
		}
	}
	furthestFirst := func(a, b Growth) int { return cmp.Compare(b.distance(), a.distance()) }
	slices.SortStableFunc(d.Instructions.Helped, furthestFirst)
	slices.SortStableFunc(d.Instructions.Hurt, furthestFirst)
	return differing, same
}

func (d *Diff) noteUnreadable(b *builds, p pair) {
	for side, f := range p.files {
		if f != nil && f.failure != "" {
			d.Unreadable = append(d.Unreadable, Unreadable{sideNames[side], p.name, f.failure})
			d.locate(b, p)
		}
	}
}

// locate notes where a file is: in the new build, unless it was removed.
func (d *Diff) locate(b *builds, p pair) {
	for side, f := range p.files {
		if f != nil {
			d.places[p.name] = b[side].onDisk(f)
		}
	}
}

func (counts *Instructions) add(g Growth) {
	counts.Old, counts.New = counts.Old+g.Old, counts.New+g.New
	if g.New < g.Old {
		counts.Helped = append(counts.Helped, g)
	} else if g.New > g.Old {
		counts.Hurt = append(counts.Hurt, g)
	}
}
