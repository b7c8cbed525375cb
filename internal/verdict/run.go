package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// RunOptions is what one run of an audit depends on. All of it is optional.
type RunOptions struct {
	Roots Roots
	// Aliases gives the other absolute paths by which a file was reached.
	Aliases  func(*provenance.File) []string
	Baseline *Baseline
	// Keep takes each finding that is not waived, in place of [Result.Findings].
	Keep func(Finding)
}

// Run gathers the findings of one audit. It is not safe for concurrent use.
type Run struct {
	*Audit
	Result *Result

	options      RunOptions
	namer        *policy.Namer
	judges       map[string]*judge // by the overrides that match
	usedOverride []bool
	usedWaiver   []bool
	usedBudget   []bool
	modules      map[int64]struct{}
	raised       map[raisedKey]struct{} // for the list of needs in hand
	tally        *baselineTally

	pipelineProblems map[pipelineProblem][]*Problem
	specialized      map[moduleUse]struct{} // by some pipeline
}

type raisedKey struct {
	kind  int
	entry string
}

// Start begins a run.
func (a *Audit) Start(options RunOptions) *Run {
	if options.Roots == nil {
		options.Roots = PlainRoots{}
	}
	r := &Run{
		Audit:        a,
		Result:       &Result{Families: a.families, Targets: a.Targets(), audit: a, roots: options.Roots},
		options:      options,
		namer:        a.policy.Namer(options.Roots.RootDir),
		judges:       map[string]*judge{},
		usedOverride: make([]bool, len(a.overrides)),
		usedWaiver:   make([]bool, len(a.policy.Waivers)),
		usedBudget:   make([]bool, len(a.policy.Budgets())),
		modules:      map[int64]struct{}{},
		raised:       map[raisedKey]struct{}{},

		pipelineProblems: map[pipelineProblem][]*Problem{},
		specialized:      map[moduleUse]struct{}{},
	}
	r.Result.variants = newVariantIndex(options.Roots)
	if options.Baseline != nil {
		r.tally = options.Baseline.start(r.Result)
	}
	return r
}

// FileRun is the part of a run that is about one file, with what the policy holds it to.
type FileRun struct {
	run     *Run
	file    *provenance.File
	judge   *judge
	waivers []int // those whose paths cover it
	// inPipelines marks a module whose specialization defaults are for its pipelines to answer for.
	inPipelines bool
}

// File returns what to add a file's findings to. It may be called again for the same file.
func (r *Run) File(f provenance.File) *FileRun {
	s := &FileRun{run: r, file: &f}
	var names []policy.Name
	if len(r.overrides)+len(r.policy.Waivers) > 0 {
		names = r.namesOf(s.file)
	}
	s.judge = r.judgeFor(names)
	s.waivers = r.policy.WaiversFor(names)
	return s
}

// Module is [Run.File] for a file that holds a module, and counts it. Copies of a module share an id.
func (r *Run) Module(f provenance.File, moduleID int64) *FileRun {
	r.Result.Files++
	r.modules[moduleID] = struct{}{}
	if r.tally != nil {
		r.tally.saw(&f)
	}
	s := r.File(f)
	_, s.inPipelines = r.specialized[s.moduleUse("")]
	return s
}

func (r *Run) namesOf(f *provenance.File) []policy.Name {
	var aliases []string
	if r.options.Aliases != nil && f.Root != "" {
		aliases = r.options.Aliases(f)
	}
	return r.namer.Names(f.Root, f.Path, aliases)
}

// judgeFor holds a file to the rules of each name that it has.
func (r *Run) judgeFor(names []policy.Name) *judge {
	if j := r.judges[""]; j != nil && len(names) == 0 {
		return j
	}
	sets := []ruleSet{r.given}
	var key strings.Builder
	for _, n := range names {
		set := r.base
		for i := range r.overrides {
			if r.policy.Overrides[i].Covers(n) {
				r.usedOverride[i] = true
				set = set.overriddenBy(r.overrides[i])
				fmt.Fprint(&key, i, " ")
			}
		}
		sets = append(sets, set)
		key.WriteByte(';')
	}
	if len(names) == 0 {
		sets = append(sets, r.base)
	}
	j := r.judges[key.String()]
	if j == nil {
		j = &judge{audit: r.Audit, sets: sets, byNeed: map[needs.Demand][]judged{}, kinds: map[problemKind]int{}}
		r.judges[key.String()] = j
	}
	return j
}

// Needs holds needs against the file's targets and lists. pipeline is empty unless they are a pipeline's.
func (s *FileRun) Needs(list []needs.Need, pipeline string) {
	raised := s.run.raised
	clear(raised)
	if s.inPipelines {
		list = WithoutDefaults(list)
	}
	for i := range list {
		n := &list[i]
		problems := s.judge.problems(n.Demand)
		if len(problems) == 0 {
			continue
		}
		site := siteOfNeed(*n, pipeline)
		for _, p := range problems {
			key := raisedKey{p.kind, n.Entry}
			if _, repeated := raised[key]; !repeated {
				raised[key] = struct{}{}
				s.keep(Finding{s.file, p.Problem, site})
			}
		}
	}
}

// Add raises a finding that does not come from a need, unless the policy has turned its rule off.
func (s *FileRun) Add(p Problem, site finding.Site) {
	if s.run.applyPolicy(&p) {
		s.keep(Finding{s.file, &p, &site})
	}
}

// Unreadable says that the file, or some of it, could not be checked.
func (s *FileRun) Unreadable(cause string) {
	s.Add(Problem{Rule: RuleUnreadable, Severity: finding.Error, Does: cause}, finding.Site{})
}

func (s *FileRun) keep(f Finding) {
	r := s.run
	waived := false
	for _, i := range s.waivers {
		if r.policy.Waivers[i].Accepts(f.Rule, f.Subject, f.Profile) && r.isFromSourceOf(i, f) {
			r.usedWaiver[i], waived = true, true
		}
	}
	switch {
	case waived:
		r.Result.Waived++
	case r.options.Keep != nil:
		r.options.Keep(f)
	default:
		r.Result.Findings = append(r.Result.Findings, f)
	}
}

// Finish adds what is wrong with the policy, applies the baseline and returns the result.
func (r *Run) Finish() *Result {
	for i, used := range r.usedOverride {
		if !used {
			paths := r.policy.Overrides[i].Paths
			r.unmatched(RuleUnusedOverride, fmt.Sprintf("override %d, for %q, matches no file", i+1, paths), paths)
		}
	}
	r.reportUnusedBudgets()
	for i, waiver := range r.policy.Waivers {
		if !r.usedWaiver[i] && r.raises(waiver.Rule) {
			about := strings.TrimSpace(waiver.Rule + " " + waiver.Subject)
			r.warn(RuleUnusedWaiver, fmt.Sprintf("waiver %d (%s) matches nothing; its reason was: %s", i+1, about, waiver.Reason))
		}
	}
	r.Result.Modules = len(r.modules)
	slices.SortStableFunc(r.Result.Findings, func(a, b Finding) int { return a.Compare(b.File) })
	if r.tally != nil {
		r.tally.apply()
	}
	return r.Result
}

// PolicyFile is for findings about the policy itself. No override counts it as a file.
func (r *Run) PolicyFile() *FileRun {
	file := r.Result.PolicyFile()
	return &FileRun{run: r, file: file, waivers: r.policy.WaiversFor(r.namesOf(file))}
}

// unmatched reports a table that holds no file to anything. That is an error if it never could.
func (r *Run) unmatched(rule, text string, patterns []string) {
	astray := r.policy.Astray(patterns)
	if astray == "" {
		r.warn(rule, text)
		return
	}
	text += fmt.Sprintf("; %s leads to no folder here, so write it from the policy's folder, with no leading slash", astray)
	r.PolicyFile().Add(Problem{Rule: rule, Severity: finding.Error, Does: text}, finding.Site{Identity: text})
}

func (r *Run) warn(rule, text string) {
	r.PolicyFile().Add(Problem{Rule: rule, Severity: finding.Warning, Does: text}, finding.Site{Identity: text})
}
