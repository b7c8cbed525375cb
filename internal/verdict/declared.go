package verdict

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/specialize"
)

// RuleUnusedPipeline is the rule about a policy's pipelines that find no files.
const RuleUnusedPipeline = "unused-pipeline"

var unusedPipelineRule = Rule{
	Name:     RuleUnusedPipeline,
	Family:   PipelineRules,
	Severity: Warning,
	Summary:  "A `[[pipeline]]` of the policy matches nothing, or a file fits its pattern and is in no pipeline",
	Help:     "Correct its stages, which are relative to the policy, or declare the pipeline that the file is in.",
}

// PipelineTable names the stages of one pipeline or, with {name} in their paths, of many.
type PipelineTable struct {
	Name           string
	Stages         []string
	Specialization map[string]driver.Value

	patterns []stagePattern
}

const namePlaceholder = "{name}"

// stagePattern finds the files of one stage. Its first group is the folder, and the others the name.
type stagePattern struct {
	*regexp.Regexp
	entry   string
	hasName bool
}

// SplitEntry takes apart FILE#ENTRY, which picks the entry points of one name.
func SplitEntry(stage string) (file, entry string) {
	at := strings.LastIndexByte(stage, '#')
	if at < 0 || strings.ContainsAny(stage[at:], "/.") {
		return stage, ""
	}
	return stage[:at], stage[at+1:]
}

func (t *PipelineTable) check() error {
	if len(t.Stages) == 0 {
		return errors.New("it has no stages")
	}
	// As with other paths, a name with no slash holds in any folder.
	inAnyFolder := !strings.Contains(strings.Join(t.Stages, ""), "/")
	for _, stage := range t.Stages {
		file, entry := SplitEntry(stage)
		if strings.ContainsAny(strings.ReplaceAll(file, namePlaceholder, ""), `\*?{}`) {
			return fmt.Errorf("stage %q must be a path with forward slashes, and no wildcard but %s", stage, namePlaceholder)
		}
		folder, name := "()", "(.+)"
		if inAnyFolder {
			folder, name = "(.*/|)", "([^/]+)"
		}
		literal := regexp.QuoteMeta(strings.TrimPrefix(path.Clean(file), "/"))
		expression := strings.ReplaceAll(literal, regexp.QuoteMeta(namePlaceholder), name)
		compiled, err := regexp.Compile("(?s)^" + folder + expression + "$")
		if err != nil {
			return fmt.Errorf("stage %q: %w", stage, err)
		}
		t.patterns = append(t.patterns, stagePattern{compiled, entry, expression != literal})
	}
	_, err := t.Settings()
	return err
}

// Settings returns the table's specialization, for one run.
func (t *PipelineTable) Settings() (*specialize.Settings, error) {
	settings := &specialize.Settings{}
	for _, key := range slices.Sorted(maps.Keys(t.Specialization)) {
		if err := settings.Set(key, fmt.Sprint(t.Specialization[key])); err != nil {
			return nil, fmt.Errorf("specialization: %w", err)
		}
	}
	return settings, nil
}

// instance is what tells apart the pipelines of one table.
type instance struct{ label, folder, name string }

func (p stagePattern) match(label, spelling string) (instance, bool) {
	groups := p.FindStringSubmatch(spelling)
	if groups == nil {
		return instance{}, false
	}
	names := slices.Compact(groups[2:])
	return instance{label, groups[1], strings.Join(names, "")}, len(names) <= 1
}

// DeclaredPipeline is a pipeline that a person named.
type DeclaredPipeline struct {
	Name   string
	Table  int // its index in [Policy.Pipelines]
	Stages []DeclaredStage
}

// DeclaredStage is a file whose entry points are stages.
type DeclaredStage struct {
	File
	ModuleID int64  // 0 when it cannot be read
	Entry    string // empty for all of them
}

// Matcher finds the pipelines that a policy declares among files.
type Matcher struct {
	run   *Run
	found [][]map[instance]DeclaredStage // by table and stage
}

// Matcher starts the search.
func (r *Run) Matcher() *Matcher {
	m := &Matcher{run: r}
	for _, table := range r.policy.Pipelines {
		stages := make([]map[instance]DeclaredStage, len(table.patterns))
		for i := range stages {
			stages[i] = map[instance]DeclaredStage{}
		}
		m.found = append(m.found, stages)
	}
	return m
}

// Add offers a file.
func (m *Matcher) Add(f File, moduleID int64) {
	spellings := slices.Concat(m.run.namer.namesOf(&f)...)
	for i, table := range m.run.policy.Pipelines {
		for j, pattern := range table.patterns {
			for _, spelling := range spellings {
				if key, matches := pattern.match(f.Label, spelling); matches {
					m.found[i][j][key] = DeclaredStage{f, moduleID, pattern.entry}
				}
			}
		}
	}
}

// Pipelines returns those that have all their stages, and warns of the tables and files left over.
func (m *Matcher) Pipelines() (pipelines []DeclaredPipeline) {
	placed := map[File]bool{}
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
			m.warnUnmatched(i)
		} else {
			m.warnLeftOver(i, placed)
		}
	}
	return pipelines
}

func (m *Matcher) instances(index int) (pipelines []DeclaredPipeline) {
	table, found := m.run.policy.Pipelines[index], m.found[index]
	leading := max(0, slices.IndexFunc(table.patterns, func(p stagePattern) bool { return p.hasName }))
	keys := slices.SortedFunc(maps.Keys(found[leading]), func(a, b instance) int {
		return cmp.Or(cmp.Compare(a.label, b.label), cmp.Compare(a.folder, b.folder), cmp.Compare(a.name, b.name))
	})
	seen := map[File]bool{} // a file that has several spellings makes one pipeline
	for _, key := range keys {
		p := DeclaredPipeline{Name: table.nameOf(key), Table: index}
		for i, pattern := range table.patterns {
			own := key
			if !pattern.hasName {
				own.name = ""
			}
			if stage, has := found[i][own]; has {
				p.Stages = append(p.Stages, stage)
			}
		}
		if len(p.Stages) == len(table.patterns) && !seen[p.Stages[leading].File] {
			seen[p.Stages[leading].File] = true
			pipelines = append(pipelines, p)
		}
	}
	return pipelines
}

func (t *PipelineTable) nameOf(key instance) string {
	switch {
	case strings.Contains(t.Name, namePlaceholder):
		return strings.ReplaceAll(t.Name, namePlaceholder, key.name)
	case t.Name == "" && key.name == "":
		return PipelineName(t.Stages)
	}
	return render.Join(" ", t.Name, key.name)
}

// PipelineName names a pipeline by the stems of its files.
func PipelineName(files []string) string {
	var stems []string
	for _, file := range files {
		stem, _, _ := strings.Cut(path.Base(file), ".")
		if !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return strings.Join(stems, "+")
}

func (m *Matcher) warnUnmatched(index int) {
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
	m.run.warn(RuleUnusedPipeline, fmt.Sprintf("pipeline %d matches nothing: %s", index+1, why))
}

func (m *Matcher) warnLeftOver(index int, placed map[File]bool) {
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
