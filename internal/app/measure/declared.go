package measure

import (
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/verdict"
)

func (p *planner) addDeclared() error {
	declared, err := check.Declared(p.db, p.Policy, p.Warn)
	if err != nil || p.Policy == nil {
		return err
	}
	if err := p.checkConstants(declared); err != nil {
		return err
	}
	hashes := map[int64]analysis.Hash{}
	if len(declared) > 0 {
		err = p.db.EachHash(func(id int64, hash analysis.Hash) error {
			hashes[id] = hash
			return nil
		})
	}
	if err != nil {
		return err
	}
	current := map[int64]bool{}
	for _, d := range declared {
		id := p.declaredID(d, hashes)
		current[id] = true
		if slices.ContainsFunc(d.Stages, func(s verdict.DeclaredStage) bool { return p.isWanted(s.File) }) {
			j, err := p.declaredJob(d, id)
			if err != nil {
				return fmt.Errorf("%s: pipeline %d: %w", p.Policy.Path(), d.Table+1, err)
			}
			p.add(j)
		}
	}
	return p.dropUndeclared(current)
}

// declaredID stands for all that a pipeline's figures rest on. It is negative, and fits the 53 bits of a JSON number.
func (p *planner) declaredID(d verdict.DeclaredPipeline, hashes map[int64]analysis.Hash) int64 {
	text := fmt.Appendf(nil, "%q %v", d.Name, p.Policy.Pipelines[d.Table].Specialization)
	for _, s := range d.Stages {
		text = fmt.Appendf(text, " %x %q", hashes[s.ModuleID], s.Entry)
	}
	sum := sha256.Sum256(text)
	return -1 - int64(binary.BigEndian.Uint64(sum[:])>>12)
}

func (p *planner) declaredJob(d verdict.DeclaredPipeline, id int64) (j *job, err error) {
	j = &job{declared: d.Name}
	for _, file := range d.Stages {
		before := len(j.stages)
		for _, e := range p.entries[file.ModuleID] {
			if e.bit != 0 && (file.Entry == "" || file.Entry == e.name) {
				j.stages = append(j.stages, e.stage(figures.Key{Pipeline: id, ModuleID: file.ModuleID, Ordinal: int64(len(j.stages))}))
			}
		}
		if len(j.stages) == before {
			p.Warn(fmt.Sprintf("pipeline %s is not measured, as %s gives it no stage", d.Name, file.String()))
			return &job{}, nil
		}
	}
	for _, s := range j.stages {
		p.covered[held{d.Stages[0].Label, s.ModuleID, s.entryID.V}] = true
	}
	j.settings, err = p.Policy.Pipelines[d.Table].Constants()
	return j, err
}

// dropUndeclared removes the figures of pipelines that the policy no longer declares of these modules.
func (p *planner) dropUndeclared(current map[int64]bool) error {
	stored, err := p.writer.Figures().Declared()
	if err != nil {
		return err
	}
	for id, modules := range stored {
		isElsewhere := slices.ContainsFunc(modules, func(moduleID int64) bool { return p.entries[moduleID] == nil })
		if current[id] || isElsewhere {
			continue
		}
		p.hasChanged = true
		if err := p.writer.Figures().Drop(id); err != nil {
			return err
		}
	}
	return nil
}

// checkConstants refuses a constant that none of a table's modules has, as a slip in its name would measure the default.
func (p *planner) checkConstants(declared []verdict.DeclaredPipeline) error {
	specializes := func(d verdict.DeclaredPipeline) bool { return len(p.Policy.Pipelines[d.Table].Specialization) > 0 }
	if !slices.ContainsFunc(declared, specializes) {
		return nil
	}
	known := map[int64][]string{} // ids and names, by module
	err := p.db.Each(`SELECT module_id, spec_id, coalesce(name, '') FROM spec_constants WHERE spec_id NOT NULL`, func(rows *sql.Rows) error {
		var moduleID int64
		var id, name string
		err := rows.Scan(&moduleID, &id, &name)
		known[moduleID] = append(known[moduleID], id, name)
		return err
	})
	if err != nil {
		return err
	}
	offered := map[int][]string{} // by table
	for _, d := range declared {
		for _, s := range d.Stages {
			offered[d.Table] = append(offered[d.Table], known[s.ModuleID]...)
		}
	}
	for _, table := range slices.Sorted(maps.Keys(offered)) {
		for _, key := range slices.Sorted(maps.Keys(p.Policy.Pipelines[table].Specialization)) {
			if !slices.Contains(offered[table], key) {
				return fmt.Errorf("%s: pipeline %d: no stage has the specialization constant %s", p.Policy.Path(), table+1, key)
			}
		}
	}
	return nil
}
