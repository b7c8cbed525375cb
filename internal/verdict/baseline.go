package verdict

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// Accepted is one line of a baseline. It holds nothing that changes with a rebuild or a machine.
type Accepted struct {
	// Source makes the line hold for every variant of it. Path is then one that had the finding, and tells whether a run could have.
	Source   string `json:"source,omitempty"`
	Path     string `json:"path"`
	Label    string `json:"label,omitempty"`
	Rule     string `json:"rule"`
	Subject  string `json:"subject,omitempty"`
	Profile  string `json:"profile,omitempty"`
	Entry    string `json:"entry_point,omitempty"`
	Pipeline string `json:"pipeline,omitempty"`
	// Identity narrows the line to one finding. Without it, the line accepts all that fit the rest.
	Identity string `json:"identity,omitempty"`
	// Severity is set for a warning, which must not go on to accept an error.
	Severity finding.Severity `json:"severity,omitempty"`
	Actual   int64            `json:"actual,omitempty"`
}

// String describes the line to a person.
func (a Accepted) String() string {
	text := render.Join(": ", render.Join(":", a.Label, cmp.Or(a.Source, a.Path)), render.Join(" ", a.Rule, a.Subject))
	text = render.Join(" on ", text, a.Profile)
	text = render.Join(" in pipeline ", text, a.Pipeline)
	return render.Join(": ", text, a.Identity)
}

// Accept returns the line that accepts a finding. relative gives a file's path from the baseline.
func Accept(f Finding, relative func(*provenance.File) string) Accepted {
	a := Accepted{
		Label:    f.Label,
		Rule:     f.Rule,
		Subject:  f.Subject,
		Profile:  f.Profile,
		Entry:    f.Entry,
		Pipeline: f.Pipeline,
		Identity: f.Identity,
		Actual:   f.Actual.V,
	}
	if f.Root != "" {
		a.Path = relative(f.File)
	}
	if f.Severity == finding.Warning {
		a.Severity = finding.Warning
	}
	return a
}

// canBeAccepted keeps a baseline from passing a file that was never read, or hiding a stale policy.
func canBeAccepted(f Finding) bool {
	switch f.Rule {
	case RuleUnreadable, RuleUnusedWaiver, RuleUnusedOverride, RuleUnusedBudget:
		return false
	case RuleUnusedPipeline: // the warning may be for stages that only another platform builds
		return f.Severity != finding.Error
	}
	return true
}

const baselineVersion = 1

// Baseline is the findings that a team has accepted for now. Its paths are relative to its file.
type Baseline struct {
	dir    string
	lines  []Accepted
	renews bool
	scope  []string

	ofEveryBuild bool
}

// NewBaseline returns an empty baseline for a file at path.
func NewBaseline(path string) *Baseline { return &Baseline{dir: fspath.Real(filepath.Dir(path))} }

// SetScope names the files and folders that a run is about. Without any, those are the roots of its files.
func (b *Baseline) SetScope(paths []string) {
	b.scope = nil
	for _, path := range paths {
		b.scope = append(b.scope, fspath.Real(path))
	}
}

// StandForEveryBuild is for a run of one build that others will follow. It writes lines with no label,
// which hold in any build, and finds such lines fixed.
func (b *Baseline) StandForEveryBuild() { b.ofEveryBuild = true }

// Renew makes the next run accept all that it finds, in place of the lines that it could have found
// again. The lines of other rules, targets and files stay, so that several runs can share one file.
func (b *Baseline) Renew() { b.renews = true }

// LoadBaseline reads a baseline.
func LoadBaseline(path string) (*Baseline, error) {
	data, err := textfile.Read(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("no baseline at %s; make one with --write-baseline %s", path, path)
	}
	if err != nil {
		return nil, err
	}
	var file struct {
		Version  int        `json:"spvdb_baseline"`
		Findings []Accepted `json:"findings"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("%s: not a baseline: %w", path, err)
	}
	if file.Version != baselineVersion {
		return nil, fmt.Errorf(`%s: not a baseline that this spvdb reads: "spvdb_baseline" must be %d`, path, baselineVersion)
	}
	b := NewBaseline(path)
	for _, line := range file.Findings {
		line.Path = fspath.ShortestFrom(b.dir, strings.ReplaceAll(line.Path, `\`, "/"))
		line.Source = strings.ReplaceAll(line.Source, `\`, "/")
		line.Severity = line.Severity.Lower()
		b.lines = append(b.lines, line)
	}
	return b, nil
}

// Text returns the baseline's file. It has one finding to a line, sorted, so that it reads well in a diff.
func (b *Baseline) Text() ([]byte, error) {
	var lines [][]byte
	for _, accepted := range b.lines {
		line, err := render.Marshal(accepted, "")
		if err != nil {
			return nil, err
		}
		lines = append(lines, append([]byte("\n  "), line...))
	}
	slices.SortFunc(lines, bytes.Compare)
	list := bytes.Join(slices.CompactFunc(lines, bytes.Equal), []byte(","))
	return fmt.Appendf(nil, "{\"spvdb_baseline\": %d, \"findings\": [%s\n]}\n", baselineVersion, list), nil
}
