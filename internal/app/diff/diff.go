// Package diff compares two builds of the same shaders.
package diff

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/verdict"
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
	verdict.File
	module, instructions int64
	sha256, codeHash     string
	failure              string
}

func readFiles(db *store.Reader) (files []*file, err error) {
	if err := db.RequireComplete(); err != nil {
		return nil, err
	}
	// Twenty bytes of each hash tell modules apart, in less room.
	err = db.Each(`SELECT coalesce(label, ''), root, path, coalesce(module_id, 0), coalesce(code_instruction_count, 0),
		coalesce(unhex(substr(sha256, 1, 40)), ''), coalesce(unhex(substr(code_hash, 1, 40)), ''), coalesce(error, reflection_error, '')
		FROM files LEFT JOIN modules USING (module_id)`, func(rows *sql.Rows) error {
		f := &file{}
		files = append(files, f)
		return rows.Scan(&f.Label, &f.Root, &f.Path, &f.module, &f.instructions, &f.sha256, &f.codeHash, &f.failure)
	})
	return files, err
}

// byPath keys both builds' files by path. Where a build has a path twice, root and label tell those apart.
func byPath(builds [2][]*file) (keyed [2]map[string]*file) {
	repeated := map[string]bool{}
	for _, files := range builds {
		seen := map[string]bool{}
		for _, f := range files {
			if seen[f.Path] {
				repeated[f.Path] = true
			}
			seen[f.Path] = true
		}
	}
	for i, files := range builds {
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

// Compare matches files by path.
func Compare(ctx context.Context, before, after *store.Reader) (*Diff, error) {
	var builds [2][]*file
	for i, db := range []*store.Reader{before, after} {
		files, err := readFiles(db)
		if err != nil {
			return nil, err
		}
		builds[i] = files
	}
	if len(builds[0])+len(builds[1]) == 0 {
		return nil, errors.New("nothing to compare: neither build has a SPIR-V module")
	}
	keyed := byPath(builds)
	d := &Diff{
		Added: []string{}, Removed: []string{}, Changed: []string{}, DebugOnly: []string{}, Unreadable: []Unreadable{}, Layout: []Change{},
		Instructions: Instructions{Helped: []Growth{}, Hurt: []Growth{}},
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
	return d, d.compareLayouts(ctx, before, after, keyed)
}

func (d *Diff) classify(path string, before, after *file) {
	for i, f := range []*file{before, after} {
		if f != nil && f.failure != "" {
			d.Unreadable = append(d.Unreadable, Unreadable{[]string{"old", "new"}[i], path, f.failure})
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

type changedPair struct {
	path    string
	data    [2][]byte
	changes []Change
	err     error
}

func (d *Diff) compareLayouts(ctx context.Context, before, after *store.Reader, keyed [2]map[string]*file) error {
	produce := func(_ context.Context, emit parallel.Emit[*changedPair]) (err error) {
		for _, path := range d.Changed {
			p := &changedPair{path: path}
			for i, db := range []*store.Reader{before, after} {
				if p.data[i], err = db.Content(keyed[i][path].module); err != nil {
					return err
				}
			}
			if err := emit(p, len(p.data[0])+len(p.data[1])); err != nil {
				return err
			}
		}
		return nil
	}
	work := func(p *changedPair) {
		var contracts [2]contract
		for i, data := range p.data {
			var m *analysis.Unit
			if m, p.err = analysis.Open(data); p.err != nil {
				return
			}
			var reflected *reflect.Module
			if reflected, p.err = m.Reflection(); p.err != nil {
				return
			}
			contracts[i] = contractOf(reflected)
		}
		p.changes = contracts[0].changesTo(contracts[1], p.path)
	}
	return parallel.Run(ctx, 0, produce, work, func(p *changedPair) error {
		d.Layout = append(d.Layout, p.changes...)
		return p.err
	})
}
