package verdict

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
)

// DeclaredPipeline is a pipeline that a person named.
type DeclaredPipeline struct {
	Name   string
	Table  int // its index in [policy.Policy.Pipelines]
	Stages []DeclaredStage
}

// DeclaredStage is a file whose entry points are stages.
type DeclaredStage struct {
	provenance.File
	ModuleID int64  // 0 when it cannot be read
	Entry    string // empty for all of them
}

// Matcher finds the pipelines that a policy declares among files.
type Matcher struct {
	run   *Run
	found [][]map[policy.Instance]DeclaredStage // by table and stage
}

// Matcher starts the search.
func (r *Run) Matcher() *Matcher {
	m := &Matcher{run: r}
	for _, table := range r.policy.Pipelines {
		stages := make([]map[policy.Instance]DeclaredStage, len(table.Patterns))
		for i := range stages {
			stages[i] = map[policy.Instance]DeclaredStage{}
		}
		m.found = append(m.found, stages)
	}
	return m
}

// Add offers a file.
func (m *Matcher) Add(f provenance.File, moduleID int64) {
	spellings := slices.Concat(m.run.namesOf(&f)...)
	for i, table := range m.run.policy.Pipelines {
		for j, pattern := range table.Patterns {
			for _, spelling := range spellings {
				if key, matches := pattern.Match(f.Label, spelling); matches {
					m.found[i][j][key] = DeclaredStage{f, moduleID, pattern.Entry}
				}
			}
		}
	}
}

// Pipelines returns those that have all their stages, and warns of the tables and files left over.
func (m *Matcher) Pipelines() (pipelines []DeclaredPipeline) {
	placed := map[provenance.File]bool{}
	counts := make([]int, len(m.found))
	for i := range m.found {
		for _, p := range m.instances(i) {
			pipelines = append(pipelines, p)
			counts[i]++
			for _, stage := range p.Stages {
				placed[stage.File] = true
			}
		}
	}
	for i, count := range counts {
		if count == 0 {
			m.reportUnmatched(i)
		} else {
			m.warnLeftOver(i, placed)
		}
	}
	return pipelines
}

func (m *Matcher) instances(index int) (pipelines []DeclaredPipeline) {
	table, found := m.run.policy.Pipelines[index], m.found[index]
	leading := max(0, slices.IndexFunc(table.Patterns, func(p policy.StagePattern) bool { return p.HasName }))
	keys := slices.SortedFunc(maps.Keys(found[leading]), func(a, b policy.Instance) int {
		return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Folder, b.Folder), cmp.Compare(a.Name, b.Name))
	})
	seen := map[provenance.File]bool{} // a file that has several spellings makes one pipeline
	for _, key := range keys {
		p := DeclaredPipeline{Name: table.NameOf(key), Table: index}
		for i, pattern := range table.Patterns {
			own := key
			if !pattern.HasName {
				own.Name = ""
			}
			if stage, has := found[i][own]; has {
				p.Stages = append(p.Stages, stage)
			}
		}
		if len(p.Stages) == len(table.Patterns) && !seen[p.Stages[leading].File] {
			seen[p.Stages[leading].File] = true
			pipelines = append(pipelines, p)
		}
	}
	return pipelines
}

func (m *Matcher) reportUnmatched(index int) {
	table := m.run.policy.Pipelines[index]
	var absent []string
	for i, stage := range table.Stages {
		if len(m.found[index][i]) == 0 {
			absent = append(absent, stage)
		}
	}
	why := fmt.Sprintf("no file is %s", strings.Join(absent, " or "))
	if absent == nil {
		why = fmt.Sprintf("no files of one name and folder are %s", strings.Join(table.Stages, " and "))
	}
	m.run.unmatched(RuleUnusedPipeline, fmt.Sprintf("pipeline %d matches nothing: %s", index+1, why), table.Stages)
}

func (m *Matcher) warnLeftOver(index int, placed map[provenance.File]bool) {
	const listed = 5
	var lone []string
	for _, files := range m.found[index] {
		for _, stage := range files {
			if !placed[stage.File] {
				lone = append(lone, stage.String())
			}
		}
	}
	if lone == nil {
		return
	}
	slices.Sort(lone)
	text := fmt.Sprintf("pipeline %d finds no other stages for %s", index+1, render.Few(slices.Compact(lone), listed))
	m.run.warn(RuleUnusedPipeline, text)
}
