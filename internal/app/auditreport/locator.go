package auditreport

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/sourcepath"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// location is a file, by its path from the repository. The line is 0 in a binary file.
type location struct {
	file string
	line int
}

// locator finds the files that a CI service should show findings in.
type locator struct {
	result   *verdict.Result
	sources  *sourcepath.Finder
	relative func(*provenance.File) string
	policy   *provenance.File
}

func newLocator(r *verdict.Result) locator {
	return locator{r, r.Sources(), r.Relative(r.Sources().Top), r.PolicyFile()}
}

func (l locator) absolute(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(l.sources.Top, file)
}

func (l locator) modulePath(f verdict.Finding) string {
	if f.Root == "" {
		return f.Path
	}
	return l.relative(f.File)
}

// primary gives every finding a location: its source line, else its file, else the policy.
func (l locator) primary(f verdict.Finding) location {
	if at, found := l.source(f, f.Place); found {
		return at
	}
	return l.file(f)
}

func (l locator) file(f verdict.Finding) location {
	if f.Root == "" && l.policy != nil {
		return location{file: l.relative(l.policy)}
	}
	return location{file: checkedIn(verdict.OnDisk(l.modulePath(f)))}
}

// checkedIn returns the source in place of a file of the build's cache, which no repository holds.
func checkedIn(file string) string {
	project, isCached := bundle.ProjectOf("/" + file)
	if !isCached {
		return file
	}
	project = project[len("/"):]
	source, _ := bundle.SourceOf(file[len(project):])
	return path.Join(project, source)
}

// message adds to a finding's message what its location does not show.
func (l locator) message(line verdict.LineFinding, fix string) string {
	f, text := line.Finding, messageOf(line)
	at := l.primary(f)
	if source := SourceOf(f.Place); source != "" && at.line == 0 {
		text += " (at " + source + ")"
	}
	module := l.modulePath(f)
	if reach := l.result.Reach(line.All); f.SourceLine != 0 && reach.String() != "" {
		text += " (" + reach.Naming(module) + ")"
	} else if module != "" && module != at.file {
		text += " (in " + module + ")"
	}
	if fix != "" {
		text += ". To fix: " + fix
	}
	return text
}

func (l locator) source(f verdict.Finding, place finding.Place) (at location, found bool) {
	if place.SourceLine == 0 || place.SourceFile == "" {
		return location{}, false
	}
	if file, inside := fspath.Within(l.sources.Top, l.sources.Find(f.File, place.SourceFile)); inside {
		return location{file, place.SourceLine}, true
	}
	name := strings.ReplaceAll(place.SourceFile, `\`, "/")
	hasDrive := strings.Contains(name, ":")
	return location{path.Clean(name), place.SourceLine}, !l.sources.InCheckout && filepath.IsLocal(name) && !hasDrive
}
