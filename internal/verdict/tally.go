package verdict

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/lint"
)

// baselineTally holds one run against a baseline.
type baselineTally struct {
	*Baseline
	result   *Result
	relative func(*provenance.File) string
	byKey    map[Accepted][]int
	matched  []bool                   // for each line
	checked  map[labelledPath]bool    // for each file on disk that a line names
	folders  map[labelledPath]bool    // those that hold a file of the run
	roots    map[provenance.File]bool // of those files
}

// labelledPath is a file or folder on disk, in one build.
type labelledPath struct{ label, path string }

func (a Accepted) file() labelledPath { return labelledPath{a.Label, OnDisk(a.Path)} }

func (p labelledPath) folder() labelledPath { return labelledPath{p.label, path.Dir(p.path)} }

func (b *Baseline) start(r *Result) *baselineTally {
	t := &baselineTally{
		Baseline: b,
		result:   r,
		relative: r.Relative(b.dir),
		byKey:    map[Accepted][]int{},
		matched:  make([]bool, len(b.lines)),
		checked:  map[labelledPath]bool{},
		folders:  map[labelledPath]bool{},
		roots:    map[provenance.File]bool{},
	}
	for i, line := range b.lines {
		key := line.key()
		t.byKey[key] = append(t.byKey[key], i)
		if line.isOfOneHazard() {
			t.byKey[line.hazardKey()] = append(t.byKey[line.hazardKey()], i)
		}
		if line.Source != "" {
			t.byKey[line.sourceKey()] = append(t.byKey[line.sourceKey()], i)
		}
		t.checked[line.file()] = false
	}
	if policy := r.PolicyFile(); policy != nil {
		t.checked[labelledPath{path: t.relative(policy)}] = true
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

func (a Accepted) isOfOneHazard() bool {
	return a.Identity != "" && slices.ContainsFunc(lint.Rules, func(r *lint.Rule) bool { return strings.EqualFold(r.Name, a.Rule) })
}

// hazardKey goes by the identity, which covers the subject: a release may find a better name for that.
func (a Accepted) hazardKey() Accepted {
	key := a.key()
	key.Subject, key.Identity, key.Pipeline = "", a.Identity, ""
	return key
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

func (t *baselineTally) saw(f *provenance.File) {
	file := labelledPath{f.Label, OnDisk(t.relative(f))}
	t.sawIn(f.Root, file)
	if t.ofEveryBuild {
		t.sawIn(f.Root, labelledPath{path: file.path})
	}
}

func (t *baselineTally) sawIn(root string, file labelledPath) {
	if _, named := t.checked[file]; named {
		t.checked[file] = true
	}
	t.folders[file.folder()] = true
	t.roots[provenance.File{Label: file.label, Root: root}] = true
}

// apply takes the accepted findings out of the result, and names the lines that are fixed.
func (t *baselineTally) apply() {
	if t.renews {
		t.renew()
		return
	}
	r := t.result
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		accepted := t.accepts(f)
		if accepted {
			r.InBaseline = append(r.InBaseline, f)
		}
		return accepted
	})
	r.Baselined = len(r.InBaseline)
	for i, line := range t.lines {
		if !t.matched[i] && t.couldHaveFound(line) {
			r.Fixed = append(r.Fixed, line)
		}
	}
}

// renew moves the findings of the result into the baseline.
func (t *baselineTally) renew() {
	r := t.result
	var found []Accepted
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		line, acceptable := t.lineFor(f)
		if t.ofEveryBuild {
			line.Label = ""
		}
		if acceptable {
			found = append(found, line)
			t.match(line)
		}
		return acceptable
	})
	r.Baselined = len(found)
	found = t.oncePerSource(found)
	for i, line := range t.lines {
		if (!t.matched[i] || line.Source != "") && !t.couldHaveFound(line) {
			found = append(found, line)
		}
	}
	t.lines, t.renews = found, false
}

// lineFor also notes a file that could not be read, whose lines are then not taken for fixed.
func (t *baselineTally) lineFor(f Finding) (line Accepted, acceptable bool) {
	line = Accept(f, t.relative)
	line.Source = t.sourceOf(f)
	if f.Rule == RuleUnreadable {
		t.checked[line.file()] = false
		if t.ofEveryBuild {
			t.checked[labelledPath{path: line.file().path}] = false
		}
	}
	return line, canBeAccepted(f)
}

func (t *baselineTally) accepts(f Finding) bool {
	line, acceptable := t.lineFor(f)
	if !acceptable {
		return false
	}
	accepted := t.match(line)
	if line.Label != "" { // a line that names no build holds for all
		line.Label = ""
		accepted = t.match(line) || accepted
	}
	return accepted
}

// match marks the lines that are about a finding, and reports whether one of them accepts it.
func (t *baselineTally) match(found Accepted) (accepted bool) {
	key := found.key()
	lines := slices.Concat(t.byKey[key], t.linesOfSource(found))
	if key.Pipeline != "" { // a line that names no pipeline holds for all
		key.Pipeline = ""
		lines = slices.Concat(lines, t.byKey[key])
	}
	if found.Identity != "" {
		for _, i := range t.byKey[found.hazardKey()] {
			if pipeline := t.lines[i].Pipeline; pipeline == "" || pipeline == found.Pipeline {
				lines = append(lines, i)
			}
		}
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
	file := line.file()
	if file.path == "" || t.checked[file] {
		return true
	}
	absolute := t.absolute(file.path)
	if _, err := os.Stat(absolute); err == nil {
		return false
	}
	// A file that is gone has no findings, but one that this machine does not build may.
	return t.folders[file.folder()] || t.inScope(file.label, absolute)
}

func (b *Baseline) absolute(listed string) string {
	if filepath.IsAbs(listed) {
		return listed
	}
	return filepath.Join(b.dir, listed)
}

func (t *baselineTally) inScope(label, absolute string) bool {
	covers := func(dir string) bool {
		_, within := fspath.Within(dir, absolute)
		return within
	}
	if len(t.scope) > 0 {
		return label == "" && slices.ContainsFunc(t.scope, covers)
	}
	for root := range t.roots {
		if root.Label == label && covers(t.result.roots.RootDir(root.Root)) {
			return true
		}
	}
	return false
}
