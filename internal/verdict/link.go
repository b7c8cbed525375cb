package verdict

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/specialize"
)

// Analyse returns the stages that the file gives its pipeline. Of the settings, a later one wins.
// An entry point that the module lacks still gives a stage, so that the rules report it.
func (d DeclaredStage) Analyse(u *analysis.Unit, settings ...*specialize.Settings) ([]*link.Stage, error) {
	m, err := u.Reflection()
	if err != nil {
		return nil, err
	}
	values, err := ValuesOf(m, settings...)
	if err != nil {
		return nil, err
	}
	stages := link.StagesOf(m, d.String())
	if len(stages) == 0 {
		return nil, errors.New("it has no entry point that a pipeline could run")
	}
	if d.Entry != "" {
		stages = named(stages, d.Entry)
	}
	for _, s := range stages {
		s.ModuleID, s.Specialization = d.ModuleID, link.SpecializationOf(values)
		if s.Shader, err = link.Analyse(u, s); err != nil {
			return nil, err
		}
	}
	return stages, nil
}

// ValuesOf returns what the settings give a module's constants. A later one wins.
func ValuesOf(m *reflect.Module, settings ...*specialize.Settings) (reflect.Specialization, error) {
	values := reflect.Specialization{}
	for _, s := range settings {
		given, err := s.Values(m)
		if err != nil {
			return nil, err
		}
		maps.Copy(values, given)
	}
	return values, nil
}

func named(stages []*link.Stage, entry string) []*link.Stage {
	first := stages[0]
	stages = slices.DeleteFunc(stages, func(s *link.Stage) bool { return s.Entry != entry })
	if len(stages) > 0 {
		return stages
	}
	first.Entry = entry
	return []*link.Stage{first}
}

// Unlinkable reports a declared pipeline that one of its files keeps from being checked.
func (r *Run) Unlinkable(declared DeclaredPipeline, stage DeclaredStage, cause error) {
	r.Result.Pipelines++
	r.Result.UncheckedPipelines++
	problem := Problem{Rule: link.EntryPoint, Severity: finding.Error, Does: "the pipeline cannot be put together"}
	if stage.ModuleID == 0 {
		problem.Rule, problem.Severity = link.MissingReference, finding.Warning
	}
	r.File(stage.File).Add(problem, finding.Site{Pipeline: declared.Name, Detail: cause.Error()})
}

// Declared raises the findings of a pipeline that a person named, each in the file of its stage.
// analysed holds what [DeclaredStage.Analyse] gave for each of its files.
func (r *Run) Declared(declared DeclaredPipeline, analysed [][]*link.Stage) (*link.Pipeline, error) {
	p, err := link.Assemble(declared.Name, slices.Concat(analysed...))
	if err != nil {
		return nil, fmt.Errorf("%w; name each stage once, and pick an entry point with FILE#ENTRY", err)
	}
	files := map[*link.Stage]*FileRun{nil: r.File(declared.Stages[0].File)}
	for i, stages := range analysed {
		for _, s := range stages {
			files[s] = r.File(declared.Stages[i].File)
		}
	}
	r.Pipeline(p, func(s *link.Stage) *FileRun { return files[s] })
	return p, nil
}
