package verdict

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

// baselineTally holds one run against a baseline.
type baselineTally struct {
	*Baseline
	result   *Result
	relative func(*File) string
	byKey    map[Accepted][]int
	matched  []bool          // for each line
	checked  map[string]bool // for each file on disk that a line names
}

func (b *Baseline) start(r *Result) *baselineTally {
	t := &baselineTally{
		Baseline: b,
		result:   r,
		relative: r.Relative(b.dir),
		byKey:    map[Accepted][]int{},
		matched:  make([]bool, len(b.lines)),
		checked:  map[string]bool{},
	}
	for i, line := range b.lines {
		key := line.key()
		t.byKey[key] = append(t.byKey[key], i)
		t.checked[OnDisk(line.Path)] = false
	}
	return t
}

// OnDisk returns the file that holds a path: the outermost archive, or the path itself.
func OnDisk(path string) string {
	outer, _, _ := strings.Cut(path, "!/")
	return outer
}

func (a Accepted) key() Accepted {
	return Accepted{
		Path:     a.Path,
		Label:    a.Label,
		Rule:     strings.ToLower(a.Rule),
		Subject:  strings.ToLower(a.Subject),
		Profile:  strings.ToLower(a.Profile),
		Entry:    a.Entry,
		Pipeline: a.Pipeline,
	}
}

// isAbout reports whether a line of the same key stands for a finding, better or worse.
func (a Accepted) isAbout(found Accepted) bool {
	return a.Identity == "" || a.Identity == found.Identity
}

// isNoBetterThan reports whether a finding has not grown since the line was written.
func (a Accepted) isNoBetterThan(found Accepted) bool {
	if a.Severity == finding.Warning && found.Severity != finding.Warning {
		return false
	}
	return min(0, a.Actual) <= found.Actual && found.Actual <= max(0, a.Actual)
}

func (t *baselineTally) saw(f *File) {
	path := OnDisk(t.relative(f))
	if _, named := t.checked[path]; named {
		t.checked[path] = true
	}
}

// apply takes the accepted findings out of the result, and names the lines that are fixed.
func (t *baselineTally) apply() {
	r := t.result
	before := len(r.Findings)
	r.Findings = slices.DeleteFunc(r.Findings, t.accepts)
	r.Baselined = before - len(r.Findings)
	for i, line := range t.lines {
		if !t.matched[i] && t.couldHaveFound(line) {
			r.Fixed = append(r.Fixed, line)
		}
	}
}

func (t *baselineTally) accepts(f Finding) (accepted bool) {
	found := Accept(f, t.relative)
	if f.Rule == RuleUnreadable {
		t.checked[OnDisk(found.Path)] = false
	}
	if !canBeAccepted(f) {
		return false
	}
	key := found.key()
	lines := t.byKey[key]
	if key.Pipeline != "" { // a line that names no pipeline holds for all
		key.Pipeline = ""
		lines = slices.Concat(lines, t.byKey[key])
	}
	for _, i := range lines {
		if line := t.lines[i]; line.isAbout(found) {
			t.matched[i] = true
			accepted = accepted || line.isNoBetterThan(found)
		}
	}
	return accepted
}

// couldHaveFound keeps a line from looking fixed because its rule, target or file was left out of the run.
func (t *baselineTally) couldHaveFound(line Accepted) bool {
	isTarget := func(name string) bool { return strings.EqualFold(name, line.Profile) }
	if !t.result.audit.raises(line.Rule) || line.Profile != "" && !slices.ContainsFunc(t.result.Targets, isTarget) {
		return false
	}
	path := OnDisk(line.Path)
	if path == "" || t.checked[path] {
		return true
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(t.dir, path)
	}
	_, err := os.Stat(path)
	return err != nil // a file that is gone has no findings
}
