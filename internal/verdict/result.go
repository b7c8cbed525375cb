package verdict

import (
	"path/filepath"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// Result is the outcome of an audit.
type Result struct {
	Families finding.Family // of the rules that ran
	Targets  []string
	Modules  int // distinct
	Files    int // that hold a module
	// Pipelines counts those that are known, and UncheckedPipelines those of them that refer to something missing.
	Pipelines, UncheckedPipelines int

	Skipped  int // files that hold no SPIR-V
	Findings []Finding

	Waived, Baselined int
	InBaseline        []Finding  // those that the baseline took out of Findings
	Fixed             []Accepted // entries of the baseline that no longer occur
	// FixedFails makes such entries fail the audit.
	FixedFails bool
	// WarningsFail makes a warning fail the audit, as an error does.
	WarningsFail bool

	audit    *Audit
	roots    Roots
	variants *variantIndex
}

// Count returns how many findings have this severity.
func (r *Result) Count(severity finding.Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Passed reports whether there is nothing that fails the audit.
func (r *Result) Passed() bool {
	if r.FixedFails && len(r.Fixed) > 0 || r.WarningsFail && r.Count(finding.Warning) > 0 {
		return false
	}
	return r.Count(finding.Error) == 0
}

// Failing returns, for each target, how many files have an error that holds for it. Under ""
// are those whose error holds for every target.
func (r *Result) Failing() map[string]int {
	files := map[string]int{}
	for _, findings := range r.ByFile() {
		targets := map[string]bool{}
		for _, f := range findings {
			if f.Severity == finding.Error {
				targets[f.Profile] = true
			}
		}
		if targets[""] {
			for _, target := range r.Targets {
				targets[target] = true
			}
		}
		for target := range targets {
			files[target]++
		}
	}
	return files
}

// ByFile splits the findings into those of each file.
func (r *Result) ByFile() (runs [][]Finding) {
	start := 0
	for i, f := range r.Findings {
		if i+1 == len(r.Findings) || r.Findings[i+1].Compare(f.File) != 0 {
			runs = append(runs, r.Findings[start:i+1])
			start = i + 1
		}
	}
	return runs
}

// Rule returns the rule of this name, be it built in or the policy's own.
func (r *Result) Rule(name string) *Rule { return r.audit.rule(name) }

// PolicyFile returns the policy as a file that findings can point at, or nil if there is none.
func (r *Result) PolicyFile() *provenance.File {
	p := r.audit.policy
	if p.Path() == "" {
		return nil
	}
	return &provenance.File{Root: r.roots.RootName(p.Dir()), Path: filepath.Base(p.Path())}
}

// Relative returns a function that gives a file's path from dir, with forward slashes.
func (r *Result) Relative(dir string) func(*provenance.File) string { return relativeTo(dir, r.roots) }
