package auditreport

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/verdict"
)

type sarifLocation struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
	Message sarifText `json:"message,omitzero"`
}

// locationAt gives a binary file line 1, as code scanning shows nothing without a line.
func locationAt(file string, line int) (l sarifLocation) {
	l.Physical.Artifact.URI = (&url.URL{Path: file}).String()
	l.Physical.Region.StartLine = max(line, 1)
	return l
}

// locator finds the files that a result should point at, relative to the working directory.
type locator struct {
	here     string
	relative func(*provenance.File) string
	policy   *provenance.File
	sources  map[sourceKey]string
}

type sourceKey struct{ moduleDir, name string }

func (l locator) modulePath(f verdict.Finding) string {
	if f.Root == "" {
		return f.Path
	}
	return l.relative(f.File)
}

// locate gives every finding a location: its source line, else its file, else the policy.
func (l locator) locate(f verdict.Finding) (primary, related []sarifLocation) {
	file := verdict.OnDisk(l.modulePath(f))
	if f.Root == "" && l.policy != nil {
		file = l.relative(l.policy)
	}
	if f.SourceLine == 0 || f.SourceFile == "" {
		return []sarifLocation{locationAt(file, 0)}, nil
	}
	relate := func(location sarifLocation, text string) {
		location.ID, location.Message = len(related)+1, sarifMessage(text)
		related = append(related, location)
	}
	if origin := f.Origin; origin != nil && origin.SourceLine != 0 && origin.SourceFile != "" {
		relate(locationAt(l.source(file, origin.SourceFile), origin.SourceLine), origin.Text)
	}
	relate(locationAt(file, 0), "the compiled module")
	return []sarifLocation{locationAt(l.source(file, f.SourceFile), f.SourceLine)}, related
}

func (l locator) source(module, name string) string {
	key := sourceKey{path.Dir(module), name}
	found, known := l.sources[key]
	if !known {
		found = l.findSource(key.moduleDir, strings.ReplaceAll(name, `\`, "/"))
		l.sources[key] = found
	}
	return found
}

// findSource looks for a source file here and beside its module, as the name that a compiler
// records is relative to wherever that ran. One that is not found keeps its name.
func (l locator) findSource(moduleDir, name string) string {
	for _, candidate := range []string{name, path.Join(moduleDir, name)} {
		if _, err := os.Stat(filepath.FromSlash(candidate)); err != nil {
			continue
		}
		if within, ok := fspath.Within(l.here, fspath.Real(candidate)); ok && within != "" {
			return within
		}
	}
	return path.Clean(name)
}
