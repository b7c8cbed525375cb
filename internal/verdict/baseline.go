package verdict

import (
	"bytes"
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
)

// accepted is one line of a baseline. It holds nothing that changes with a rebuild or a machine.
type accepted struct {
	Path    string `json:"path"`
	Label   string `json:"label,omitempty"`
	Rule    string `json:"rule"`
	Subject string `json:"subject,omitempty"`
	Profile string `json:"profile,omitempty"`
	Entry   string `json:"entry_point,omitempty"`
	Actual  int64  `json:"actual,omitempty"`
}

func (a accepted) key() accepted {
	lower := strings.ToLower
	return accepted{strings.ReplaceAll(a.Path, `\`, "/"), a.Label, lower(a.Rule), lower(a.Subject), lower(a.Profile), a.Entry, 0}
}

func acceptedOf(f Finding, relative func(*File) string) accepted {
	a := accepted{"", f.Label, f.Rule, f.Subject, f.Profile, f.Entry, f.Actual.V}
	if f.Root != "" {
		a.Path = relative(f.File)
	}
	return a
}

// canBeAccepted keeps a baseline from passing a file that was never read, or hiding a stale policy.
func canBeAccepted(f Finding) bool {
	return f.Rule != RuleUnreadable && f.Rule != RuleUnusedWaiver && f.Rule != RuleUnusedOverride
}

const baselineVersion = 1

// Baseline is the findings that a team has accepted for now. Its paths are relative to its file.
type Baseline struct {
	dir     string
	actuals map[accepted][]int64
}

// LoadBaseline reads a baseline.
func LoadBaseline(path string) (*Baseline, error) {
	data, err := textfile.Read(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("no baseline at %[1]s; make one with --write-baseline %[1]s", path)
	} else if err != nil {
		return nil, err
	}
	var file struct {
		Version  int        `json:"spvdb_baseline"`
		Findings []accepted `json:"findings"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("%s: not a baseline: %w", path, err)
	} else if file.Version != baselineVersion {
		return nil, fmt.Errorf(`%s: not a baseline that this spvdb reads: "spvdb_baseline" must be %d`, path, baselineVersion)
	}
	b := &Baseline{fspath.Real(filepath.Dir(path)), map[accepted][]int64{}}
	for _, a := range file.Findings {
		b.actuals[a.key()] = append(b.actuals[a.key()], a.Actual)
	}
	return b, nil
}

// Apply takes the accepted findings out of r. A limit that is exceeded by more than before is new.
func (b *Baseline) Apply(r *Result) {
	relative, matched := r.Relative(b.dir), map[accepted]bool{}
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
		a := acceptedOf(f, relative)
		actuals, listed := b.actuals[a.key()]
		if !listed || !canBeAccepted(f) {
			return false
		}
		matched[a.key()] = true
		noWorse := slices.ContainsFunc(actuals, func(before int64) bool { return min(0, before) <= a.Actual && a.Actual <= max(0, before) })
		if noWorse {
			r.Baselined++
		}
		return noWorse
	})
	r.Fixed = len(b.actuals) - len(matched)
}

// WriteBaseline accepts the findings of r: one to a line, sorted, so that it reads well in a diff.
func WriteBaseline(path string, r *Result) (*Baseline, error) {
	relative := r.Relative(fspath.Real(filepath.Dir(path)))
	var lines [][]byte
	for _, f := range r.Findings {
		if canBeAccepted(f) {
			line, err := render.Marshal(acceptedOf(f, relative), "")
			if err != nil {
				return nil, err
			}
			lines = append(lines, append([]byte("\n  "), line...))
		}
	}
	slices.SortFunc(lines, bytes.Compare)
	lines = slices.CompactFunc(lines, bytes.Equal)
	err := os.WriteFile(path, fmt.Appendf(nil, "{\"spvdb_baseline\": %d, \"findings\": [%s\n]}\n", baselineVersion, bytes.Join(lines, []byte(","))), 0o666)
	if err != nil {
		return nil, err
	}
	return LoadBaseline(path)
}
