// Package verdict decides which shaders will not run on which targets, and why.
package verdict

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/store"
)

// Severity says whether a finding fails the audit.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// The rules that spvdb itself has.
const (
	RuleCapability       = "capability"
	RuleExtension        = "extension"
	RuleSpirvVersion     = "spirv-version"
	RuleLimit            = "limit"
	RuleFeature          = "feature"
	RuleDeniedCapability = "denied-capability"
	RuleDeniedExtension  = "denied-extension"
	RuleUndeclared       = "undeclared-capability"
	RuleUnreadable       = "unreadable"
	RuleUnusedWaiver     = "unused-waiver"
	RuleUnusedOverride   = "unused-override"
)

var builtInRules = []string{
	RuleCapability, RuleExtension, RuleSpirvVersion, RuleLimit, RuleFeature, RuleDeniedCapability,
	RuleDeniedExtension, RuleUndeclared, RuleUnreadable, RuleUnusedWaiver, RuleUnusedOverride,
}

// File is where a finding is.
type File struct{ Label, Root, Path string }

// String returns the file as a person would look for it.
func (f *File) String() string {
	name := f.Path
	if f.Root != "" && f.Root != "." {
		name = strings.TrimSuffix(f.Root, "/") + "/" + f.Path
	}
	if f.Label != "" {
		return f.Label + ":" + name
	}
	return name
}

func (f *File) compare(other *File) int {
	return cmp.Or(cmp.Compare(f.Label, other.Label), cmp.Compare(f.Root, other.Root), cmp.Compare(f.Path, other.Path))
}

// Cause is what is wrong. Findings in many files share one.
type Cause struct {
	Rule          string
	Severity      Severity
	Profile       string
	Subject       string
	Entry         string
	Reason        string // what the shader does
	Remedy        string // what the target lacks
	Actual, Limit maybe.Int
	VUID          string
}

// Message returns the whole cause as a sentence.
func (c *Cause) Message() string {
	text := strings.Trim(c.Reason+"; "+c.Remedy, "; ")
	if c.Subject != "" && c.Subject != text {
		return strings.TrimSuffix(c.Subject+": "+text, ": ")
	}
	return text
}

// Finding is one cause in one file.
type Finding struct {
	*File
	*Cause
}

// Result is the outcome of an audit.
type Result struct {
	Targets  []string
	Modules  int // distinct
	Files    int // that hold a module
	Skipped  int // files with no module, in an audit of paths
	Findings []Finding

	Waived, Baselined int
	Fixed             int // entries of the baseline that nothing matches any more

	roots store.Locations
}

// Count returns how many findings have this severity.
func (r *Result) Count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Passed reports whether there is no error.
func (r *Result) Passed() bool { return r.Count(Error) == 0 }

// Relative returns a function that gives a file's path from dir, with forward slashes.
func (r *Result) Relative(dir string) func(*File) string {
	prefixes := map[string]string{}
	return func(f *File) string {
		prefix, known := prefixes[f.Root]
		if !known {
			prefix = r.roots.RootDir(f.Root)
			if relative, err := filepath.Rel(dir, prefix); err == nil {
				prefix = relative
			}
			prefix = path.Clean(filepath.ToSlash(prefix)) + "/"
			prefixes[f.Root] = prefix
		}
		return strings.TrimPrefix(prefix, "./") + f.Path // not joined: ".." in an archive must not climb out of it
	}
}
