package auditreport

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/provenance"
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
	here, repository string
	inCheckout       bool // else the sources need not be at hand
	relative         func(*provenance.File) string
	policy           *provenance.File
	sources          map[sourceKey]string // empty for one that is not in the repository
}

type sourceKey struct{ moduleDir, name string }

func newLocator(r *verdict.Result) locator {
	here := fspath.Real(".")
	repository, inCheckout := repositoryOf(here)
	return locator{here, repository, inCheckout, r.Relative(repository), r.PolicyFile(), map[sourceKey]string{}}
}

// repositoryOf returns the top of the Git checkout that dir is in, or else dir.
func repositoryOf(dir string) (top string, found bool) {
	for around := range fspath.Ancestry(dir) {
		if _, err := os.Lstat(filepath.Join(around, ".git")); err == nil {
			return around, true
		}
	}
	return dir, false
}

func (l locator) absolute(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(l.repository, file)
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
	return location{file: verdict.OnDisk(l.modulePath(f))}
}

// message adds to a finding's message what its location does not show.
func (l locator) message(f verdict.Finding, fix string) string {
	text := f.Message()
	at := l.primary(f)
	if source := SourceOf(f.Place); source != "" && at.line == 0 {
		text += " (at " + source + ")"
	}
	if module := l.modulePath(f); module != "" && module != at.file {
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
	key := sourceKey{filepath.Dir(l.absolute(l.file(f).file)), place.SourceFile}
	file, known := l.sources[key]
	if !known {
		file = l.findSource(key.moduleDir, strings.ReplaceAll(key.name, `\`, "/"))
		l.sources[key] = file
	}
	return location{file, place.SourceLine}, file != ""
}

// findSource looks for a source file in the repository. A compiler records a name that is relative
// to wherever it ran, or absolute on whichever machine, so shorter and shorter ends of it are tried.
func (l locator) findSource(moduleDir, name string) string {
	if filepath.IsAbs(name) && filepath.VolumeName(name) == filepath.VolumeName(l.repository) { // no other host is asked
		if file := l.inRepository(name); file != "" {
			return file
		}
	}
	dirs := []string{moduleDir, l.here}
	for dir := range fspath.Ancestry(moduleDir) {
		if _, inside := fspath.Within(l.repository, dir); inside {
			dirs = append(dirs, dir)
		}
	}
	dirs = append(dirs, l.repository)
	parts := strings.Split(name, "/")
	for start := range parts {
		isBareName := start > 0 && start == len(parts)-1
		if isBareName && slices.ContainsFunc(parts[:start], func(part string) bool { return part != "." && part != ".." }) {
			dirs = dirs[:1] // anywhere but beside the module, it is too likely another file
		}
		for _, dir := range dirs {
			if file := l.inRepository(filepath.Join(dir, filepath.Join(parts[start:]...))); file != "" {
				return file
			}
		}
	}
	hasDrive := strings.Contains(name, ":")
	if !l.inCheckout && filepath.IsLocal(name) && !hasDrive {
		return path.Clean(name)
	}
	return ""
}

// inRepository returns a file's path from the repository, or "" if it is no file there.
func (l locator) inRepository(file string) string {
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return ""
	}
	within, _ := fspath.Within(l.repository, fspath.Real(file))
	return within
}
