package policy

import (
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

// PipelineTable names the stages of one pipeline or, with {name} in their paths, of many.
type PipelineTable struct {
	Name           string
	Stages         []string
	Specialization map[string]driver.Value

	Patterns []StagePattern `toml:"-"` // for each of Stages
}

const namePlaceholder = "{name}"

// StagePattern finds the files of one stage. Its first group is the folder, and the others the name.
type StagePattern struct {
	expression *regexp.Regexp
	Entry      string
	HasName    bool
}

// SplitEntry takes apart FILE#ENTRY, which picks the entry points of one name.
func SplitEntry(stage string) (file, entry string) {
	at := strings.LastIndexByte(stage, '#')
	if at < 0 || strings.ContainsAny(stage[at:], "/.") {
		return stage, ""
	}
	return stage[:at], stage[at+1:]
}

func (t *PipelineTable) check(p *Policy) error {
	if len(t.Stages) == 0 {
		return errors.New("it has no stages")
	}
	// As with other paths, a name with no slash holds in any folder.
	inAnyFolder := !strings.Contains(strings.Join(t.Stages, ""), "/")
	for _, stage := range t.Stages {
		file, entry := SplitEntry(stage)
		relative := p.relative(file)
		if relative == "." {
			return fmt.Errorf("stage %q names no file", stage)
		}
		if strings.Contains(file, `\`) || strings.ContainsAny(strings.ReplaceAll(relative, namePlaceholder, ""), "*?{}") {
			return fmt.Errorf("stage %q must be a path with forward slashes, and no wildcard but %s", stage, namePlaceholder)
		}
		folder, name := "()", "(.+)"
		if inAnyFolder {
			folder, name = "(.*/|)", "([^/]+)"
		}
		literal := regexp.QuoteMeta(relative)
		expression := strings.ReplaceAll(literal, regexp.QuoteMeta(namePlaceholder), name)
		compiled, err := regexp.Compile("(?s)^" + folder + expression + "$")
		if err != nil {
			return fmt.Errorf("stage %q: %w", stage, err)
		}
		p.patterns = append(p.patterns, relative)
		t.Patterns = append(t.Patterns, StagePattern{compiled, entry, expression != literal})
	}
	_, err := t.Constants()
	return err
}

// Constants returns the table's specialization, for one run.
func (t *PipelineTable) Constants() (*specialize.Settings, error) {
	settings := &specialize.Settings{}
	for _, key := range slices.Sorted(maps.Keys(t.Specialization)) {
		if err := settings.Set(key, fmt.Sprint(t.Specialization[key])); err != nil {
			return nil, fmt.Errorf("specialization: %w", err)
		}
	}
	return settings, nil
}

// Instance is what tells apart the pipelines of one table.
type Instance struct{ Label, Folder, Name string }

// Match takes one spelling of a file, from the policy's folder.
func (p StagePattern) Match(label, spelling string) (Instance, bool) {
	groups := p.expression.FindStringSubmatch(spelling)
	if groups == nil {
		return Instance{}, false
	}
	names := slices.Compact(groups[2:])
	return Instance{label, groups[1], strings.Join(names, "")}, len(names) <= 1
}

// NameOf names one of the table's pipelines.
func (t *PipelineTable) NameOf(key Instance) string {
	switch {
	case strings.Contains(t.Name, namePlaceholder):
		return strings.ReplaceAll(t.Name, namePlaceholder, key.Name)
	case t.Name == "" && key.Name == "":
		return PipelineName(t.Stages)
	}
	return render.Join(" ", t.Name, key.Name)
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
