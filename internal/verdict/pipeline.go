package verdict

import (
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// Pipeline checks an analysed pipeline, and counts it. fileOf gives the file that findings belong
// in, for a stage or, given nil, for the pipeline as a whole. It must come before [Run.Module] for
// its modules, as their defaults then no longer count.
func (r *Run) Pipeline(p *link.Pipeline, fileOf func(*link.Stage) *FileRun) {
	r.Result.Pipelines++
	if !p.IsWhole() {
		r.Result.UncheckedPipelines++
	}
	report := link.Check(p)
	for _, stage := range report.Specialized {
		r.specialized[fileOf(stage).moduleUse(stage.Path)] = struct{}{}
	}
	for i := range report.Findings {
		f := &report.Findings[i]
		fileOf(f.Stage).pipelineFinding(p, f)
	}
	for _, n := range report.Needs {
		if n.Stage != nil {
			n.Reason = render.Join(", in ", n.Reason, n.Stage.String())
			n.Cause = changeInPipeline(p, n.Stage, n.Cause)
		}
		fileOf(n.Stage).Needs([]needs.Need{n.Need}, p.Name)
	}
}

// moduleUse is one file, and no copy of it, under one set of targets.
type moduleUse struct {
	judge *judge
	file  provenance.File
}

// moduleUse takes the path of a recorded module, which is not that of the archive whose pipeline uses it.
func (s *FileRun) moduleUse(recorded string) moduleUse {
	use := moduleUse{s.judge, *s.file}
	if recorded != "" {
		use.file.Path = recorded
	}
	return use
}

func changeInPipeline(p *link.Pipeline, stage *link.Stage, what string) string {
	if stage == nil {
		return p.Name + " " + what
	}
	return p.Name + " " + stage.Bit.Words() + " " + what
}

func (s *FileRun) pipelineFinding(p *link.Pipeline, f *link.Finding) {
	problems := s.problemsOf(f)
	if len(problems) == 0 {
		return
	}
	site := &finding.Site{Pipeline: p.Name, Detail: f.Reason, Advice: f.Remedy}
	// One subject may have several faults, in several stages.
	site.Identity = f.VUID[strings.LastIndexByte(f.VUID, '-')+1:]
	if f.Stage != nil {
		site.Entry = f.Stage.Entry
		site.Identity = render.Join(" ", f.Stage.Bit.Words(), site.Identity)
	}
	if f.Rule == finding.Limit.Name {
		site.Detail = f.Unless[0].Reason
		if f.Stage != nil {
			site.Detail = render.Join(", in ", site.Detail, f.Stage.String())
		}
	}
	if f.Rule != link.MissingReference {
		site.Change = changeInPipeline(p, f.Stage, problems[0].Subject)
		site.Remedy = needs.Remedy{Action: needs.Rewrite}
	}
	for _, problem := range problems {
		s.keep(Finding{s.file, problem, site})
	}
}

// pipelineProblem is what decides the problems of a finding. Many pipelines share one.
type pipelineProblem struct {
	judge               *judge
	rule, subject, vuid string
	severity            finding.Severity
	// The first need that would excuse it, and how many would. The others follow from these.
	needed  string
	value   int64
	excuses int
}

func (s *FileRun) problemsOf(f *link.Finding) []*Problem {
	key := pipelineProblem{judge: s.judge, rule: f.Rule, subject: f.Subject, vuid: f.VUID, severity: f.Severity}
	if len(f.Unless) > 0 {
		key.needed, key.value, key.excuses = f.Unless[0].Subject, f.Unless[0].Value, len(f.Unless)
	}
	remembered := s.run.pipelineProblems
	problems, known := remembered[key]
	if known {
		return problems
	}
	problems = []*Problem{{}}
	if len(f.Unless) > 0 {
		problems = s.judge.meetingNone(f.Unless)
	}
	for _, p := range problems {
		p.Rule, p.Severity, p.VUID = f.Rule, f.Severity, f.VUID
		if f.Rule != finding.Limit.Name {
			p.Subject, p.Does = f.Subject, ""
		}
	}
	problems = slices.DeleteFunc(problems, func(p *Problem) bool { return !s.run.applyPolicy(p) })
	if len(remembered) == mostRemembered {
		clear(remembered)
	}
	remembered[key] = problems
	return problems
}

// meetingNone returns the problem with the first need, for each target that meets none of them.
func (j *judge) meetingNone(alternatives []needs.Need) (problems []*Problem) {
	unmet := func(n needs.Need) []*Problem {
		return slices.Concat(j.check(&limitRule, n.Demand), j.check(&featureRule, n.Demand))
	}
	names := func(list []*Problem, target string) bool {
		return slices.ContainsFunc(list, func(p *Problem) bool { return p.Profile == target })
	}
	for _, p := range unmet(alternatives[0]) {
		if !names(problems, p.Profile) {
			problems = append(problems, p)
		}
	}
	for _, other := range alternatives[1:] {
		failing := unmet(other)
		problems = slices.DeleteFunc(problems, func(p *Problem) bool { return !names(failing, p.Profile) })
	}
	return problems
}

// WithoutDefaults takes out the needs that rest on specialization defaults. Where pipelines use a
// module, each of them brings its own.
func WithoutDefaults(list []needs.Need) []needs.Need {
	isDefault := func(n needs.Need) bool { return n.IsDefault }
	if !slices.ContainsFunc(list, isDefault) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), isDefault)
}
