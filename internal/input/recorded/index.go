package recorded

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// Index holds what the pipelines of one root can refer to. A reference is looked for in its own
// archive, and then in the others. It is not safe for concurrent use.
type Index struct {
	modules directory[storedModule]
	stages  map[string]int64 // the modules of variants, by path
	records map[container.RecordTag]directory[[]byte]
	sets    map[place]*link.SetLayout
	layouts map[place]resolvedLayout
}

// place is a hash in one archive.
type place struct {
	archive string
	hash    reference
}

type held[T any] struct {
	archive string
	value   T
}

type directory[T any] map[reference][]held[T]

func (d directory[T]) add(archive, hash string, value T) {
	key := reference(strings.ToLower(hash))
	d[key] = append(d[key], held[T]{archive, value})
}

// find falls back on the archive that sorts first, so that the order of ingest does not matter.
func (d directory[T]) find(archive string, hash reference) (held[T], bool) {
	candidates := d[hash]
	if len(candidates) == 0 {
		return held[T]{}, false
	}
	if i := slices.IndexFunc(candidates, func(h held[T]) bool { return h.archive == archive }); i >= 0 {
		return candidates[i], true
	}
	return slices.MinFunc(candidates, func(a, b held[T]) int { return cmp.Compare(a.archive, b.archive) }), true
}

type storedModule struct {
	id   int64
	name string // its hash, as its archive spells it
}

type resolvedLayout struct {
	*link.Layout
	missing []string
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	x := &Index{
		modules: directory[storedModule]{}, stages: map[string]int64{}, records: map[container.RecordTag]directory[[]byte]{},
		sets: map[place]*link.SetLayout{}, layouts: map[place]resolvedLayout{},
	}
	for tag := range nouns {
		x.records[tag] = directory[[]byte]{}
	}
	return x
}

// AddModule makes a module known under its Fossilize hash. The id comes back in [link.Stage].
func (x *Index) AddModule(archive, hash string, id int64) {
	x.modules.add(archive, hash, storedModule{id, hash})
}

// AddStage makes a module of an engine's variant known under its path.
func (x *Index) AddStage(path string, id int64) { x.stages[path] = id }

// Add makes a layout or a library known. Other pipelines need not be added.
func (x *Index) Add(archive string, r Record) { x.records[r.Tag].add(archive, r.Hash, r.Body) }

// Pipeline follows the references of a pipeline's record. Its stages are still to be analysed.
// Pipelines with the same layout share one [link.Layout].
func (x *Index) Pipeline(archive string, r Record) (*link.Pipeline, error) {
	type part struct {
		archive string
		hash    reference
		body    []byte
	}
	var whole *link.Pipeline
	parts := []part{{archive, reference(r.Hash), r.Body}}
	seen := map[reference]bool{"": true, reference(r.Hash): true} // a damaged archive may have a cycle
	for i := 0; i < len(parts); i++ {
		var record pipeline
		if err := decode(parts[i].body, &record); err != nil {
			return nil, err
		}
		p := &link.Pipeline{Name: string(parts[i].hash), Kind: Kinds[r.Tag], State: record.State}
		p.IsAbridged = record.Form < currentForm
		if record.DrawsPoints {
			p.Assembly = &link.Assembly{Topology: link.PointList}
		}
		if whole == nil {
			whole = p
			whole.IsLibrary, whole.IsVariant = r.Library, record.IsVariant
			if err := x.setLayout(whole, archive, record.Layout); err != nil {
				return nil, err
			}
		} else {
			whole.Libraries = append(whole.Libraries, p)
		}
		for _, s := range record.Stages {
			if record.IsVariant {
				p.Stages = append(p.Stages, x.variantStage(whole, archive, s))
			} else {
				p.Stages = append(p.Stages, x.stage(whole, parts[i].archive, s))
			}
		}
		for _, hash := range record.Libraries {
			if seen[hash] {
				continue
			}
			seen[hash] = true
			if library, found := x.records[r.Tag].find(parts[i].archive, hash); found {
				parts = append(parts, part{library.archive, hash, library.value})
			} else {
				whole.Missing = append(whole.Missing, "library "+string(hash))
			}
		}
	}
	return whole, nil
}

func decode[T any](body []byte, record *T) error {
	if err := json.Unmarshal(body, record); err != nil {
		return fmt.Errorf("a stored record of a pipeline is damaged: %w", err)
	}
	return nil
}

func (x *Index) stage(whole *link.Pipeline, archive string, s stage) *link.Stage {
	name := "module " + string(cmp.Or(s.Module, "0000000000000000"))
	module, found := x.modules.find(archive, s.Module)
	if !found && !slices.Contains(whole.Missing, name) {
		whole.Missing = append(whole.Missing, name)
	}
	path := ""
	if found {
		path = module.archive + "!/" + module.value.name
	}
	return &link.Stage{
		Bit: s.Bit, Module: name, Path: path, ModuleID: module.value.id, Entry: s.Entry, Flags: s.Flags,
		Specialization: s.Specialization, SubgroupSize: maybe.If(int64(s.SubgroupSize), s.SubgroupSize != 0),
	}
}

func (x *Index) variantStage(whole *link.Pipeline, folder string, s stage) *link.Stage {
	path := folder + "/" + string(s.Module)
	found := &link.Stage{Bit: s.Bit, Module: whole.Name + "/" + string(s.Module), ModuleID: x.stages[path], Entry: s.Entry}
	if found.ModuleID == 0 {
		whole.Missing = append(whole.Missing, "module "+found.Module)
	} else {
		found.Path = path
	}
	return found
}

func (x *Index) setLayout(p *link.Pipeline, archive string, hash reference) error {
	if hash == "" {
		return nil
	}
	record, found := x.records[container.PipelineLayout].find(archive, hash)
	if !found {
		p.Missing = append(p.Missing, "pipeline layout "+string(hash))
		return nil
	}
	at := place{record.archive, hash}
	layout, known := x.layouts[at]
	if !known {
		var err error
		if layout, err = x.resolveLayout(record); err != nil {
			return err
		}
		x.layouts[at] = layout
	}
	p.Layout, p.Missing = layout.Layout, append(p.Missing, layout.missing...)
	return nil
}

func (x *Index) resolveLayout(record held[[]byte]) (resolvedLayout, error) {
	var stored pipelineLayout
	if err := decode(record.value, &stored); err != nil {
		return resolvedLayout{}, err
	}
	l := resolvedLayout{Layout: &link.Layout{SetCount: int64(len(stored.Sets)), PushConstants: stored.PushConstants}}
	for number, hash := range stored.Sets {
		if hash == "" {
			continue
		}
		set, err := x.set(record.archive, hash)
		if err != nil {
			return resolvedLayout{}, err
		}
		if name := "set layout " + string(hash); set == nil && !slices.Contains(l.missing, name) {
			l.missing = append(l.missing, name)
		}
		l.Sets = append(l.Sets, &link.Set{Number: int64(number), SetLayout: set})
	}
	return l, nil
}

// set returns nil for a set layout that is missing.
func (x *Index) set(archive string, hash reference) (*link.SetLayout, error) {
	record, found := x.records[container.SetLayout].find(archive, hash)
	at := place{record.archive, hash}
	if !found || x.sets[at] != nil {
		return x.sets[at], nil
	}
	x.sets[at] = &link.SetLayout{}
	return x.sets[at], decode(record.value, x.sets[at])
}
