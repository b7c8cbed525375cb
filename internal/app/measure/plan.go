package measure

import (
	"database/sql"
	"errors"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/pipelines"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/specialize"
	spv "github.com/spvdb/spvdb/spvparse"
)

// job is one pipeline to compile.
type job struct {
	stages   []stage
	recorded *link.Pipeline // or nil
	declared string         // its name, if a policy declares it
	settings *specialize.Settings
}

// stage is one result to come. Its Bit is 0 if no pipeline can run it.
type stage struct {
	*link.Stage
	key     figures.Key
	entryID maybe.Int
}

type entryPoint struct {
	id   int64
	name string
	bit  link.Stages
}

func (e entryPoint) stage(key figures.Key) stage {
	return stage{&link.Stage{Bit: e.bit, Entry: e.name, ModuleID: key.ModuleID, Module: "entry point " + e.name}, key, maybe.Of(e.id)}
}

// held is an entry point in one build.
type held struct {
	label             string
	moduleID, entryID int64
}

// planner lists the jobs of a corpus, and decodes no module.
type planner struct {
	*run
	entries  map[int64][]entryPoint // by module
	isWanted func(provenance.File) bool
	covered  map[held]bool  // by a pipeline
	planned  map[int64]bool // pipelines, by key
	jobs     []*job
}

func (r *run) plan() ([]*job, error) {
	p := &planner{run: r, entries: map[int64][]entryPoint{}, covered: map[held]bool{}, planned: map[int64]bool{}}
	steps := []func() error{p.selectFiles, p.readEntryPoints, p.addRecorded, p.addDeclared, p.addAlone}
	if r.Alone {
		steps = []func() error{p.selectFiles, p.readEntryPoints, p.addAlone}
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if len(p.jobs) == 0 {
		return nil, errors.New("nothing to measure: no SPIR-V module with an entry point was found")
	}
	return p.jobs, nil
}

func (p *planner) selectFiles() error {
	roots, err := p.db.Roots()
	wanted := map[provenance.File]bool{} // the paths, within their roots
	for _, root := range roots {
		for _, path := range p.Paths {
			resolved := fspath.Real(path)
			for _, name := range append(fspath.Spellings(path, resolved), resolved) {
				if within, isInside := fspath.Within(root.Dir, name); isInside {
					wanted[provenance.File{Label: root.Label, Root: root.Name, Path: within}] = true
				}
			}
		}
	}
	p.isWanted = func(f provenance.File) bool {
		has := func(path string) bool { return wanted[provenance.File{Label: f.Label, Root: f.Root, Path: path}] }
		for path := f.Path; path != ""; path = path[:max(strings.LastIndexByte(path, '/'), 0)] {
			if has(path) || has(strings.TrimSuffix(path, "!")) { // a folder, or an archive
				return true
			}
		}
		return p.Paths == nil || has("")
	}
	return err
}

func (p *planner) readEntryPoints() error {
	return p.db.Each(`SELECT module_id, entry_id, coalesce(entry_point, ''), coalesce(stage, '') FROM entry_points`, func(rows *sql.Rows) error {
		var moduleID int64
		var e entryPoint
		var model string
		err := rows.Scan(&moduleID, &e.id, &e.name, &model)
		if known := spv.KindExecutionModel.Lookup(model); known != nil {
			e.bit = link.StageOf(spv.ExecutionModel(known.Value))
		}
		p.entries[moduleID] = append(p.entries[moduleID], e)
		return err
	})
}

func (p *planner) add(j *job) {
	if len(j.stages) == 0 || p.planned[j.stages[0].key.Pipeline] {
		return
	}
	p.planned[j.stages[0].key.Pipeline] = true
	p.jobs = append(p.jobs, j)
}

func (p *planner) addRecorded() error {
	for page, err := range p.db.Pipelines(pipelines.All) {
		if err != nil {
			return err
		}
		for _, recorded := range page {
			if !recorded.IsLibrary && p.isWanted(provenance.File{Label: recorded.Label, Root: recorded.Root, Path: recorded.Path}) {
				p.add(p.recordedJob(recorded))
			}
		}
	}
	return nil
}

func (p *planner) recordedJob(recorded pipelines.Recorded) *job {
	j := &job{recorded: recorded.Pipeline}
	chain := recorded.Chain()
	for ordinal, s := range recorded.AllStages() {
		if s.ModuleID == 0 || s.Bit == link.Fragment && !slices.Contains(chain, s) {
			continue
		}
		planned := stage{Stage: s, key: figures.Key{Pipeline: recorded.Digest, ModuleID: s.ModuleID, Ordinal: int64(ordinal)}}
		for _, e := range p.entries[s.ModuleID] {
			if e.name == s.Entry && e.bit == s.Bit {
				planned.entryID = maybe.Of(e.id)
				entry := held{recorded.Label, s.ModuleID, e.id}
				p.covered[entry] = p.covered[entry] || len(recorded.Missing) == 0
				break
			}
		}
		j.stages = append(j.stages, planned)
	}
	return j
}

// addAlone plans each entry point that some build holds in no pipeline.
func (p *planner) addAlone() error {
	planned := map[figures.Key]bool{}
	return p.db.EachFile(corpus.Listing{}, func(f provenance.File, moduleID int64) error {
		for _, e := range p.entries[moduleID] {
			key := figures.Key{ModuleID: moduleID, Ordinal: e.id}
			if !planned[key] && !p.covered[held{f.Label, moduleID, e.id}] && p.isWanted(f) {
				planned[key] = true
				p.jobs = append(p.jobs, &job{stages: []stage{e.stage(key)}})
			}
		}
		return nil
	})
}
