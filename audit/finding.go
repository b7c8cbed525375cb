package audit

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Severity says whether a finding stops a shader from running correctly.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one problem in one shader. A field that does not apply is empty or nil. Its texts
// hold names from the shader as they are: escape them for a terminal or a page.
type Finding struct {
	Rule       string // such as "capability", "limit" or "divergent-barrier"
	Severity   Severity
	Shader     string // its Name
	Target     string // empty when it holds for every target
	EntryPoint string
	Subject    string // such as the capability, limit or variable
	Message    string
	VUID       string // the rule's id in the Vulkan specification

	Actual, Limit *int64 // for a limit

	Position   *int64 // the index of the instruction
	SourceFile string
	SourceLine int // from 1

	Cause  string // shared by the findings that one change removes
	Remedy string // "strip", "recompile" or "rewrite"
	Fix    string // a command, in which FILE stands for the module; a compiler option; or advice
}

// String returns the finding as a compiler would print it.
func (f Finding) String() string {
	place := f.Shader
	if f.SourceFile != "" && f.SourceLine > 0 {
		place = fmt.Sprintf("%s:%d", f.SourceFile, f.SourceLine)
	}
	return fmt.Sprintf("%s: %s: %s [%s]", place, f.Severity, f.Message, f.Rule)
}

// Passed reports whether none of the findings is an error.
func Passed(findings []Finding) bool {
	return !slices.ContainsFunc(findings, func(f Finding) bool { return f.Severity == Error })
}

func findingsOf(r *verdict.Result) (findings []Finding) {
	for _, found := range r.Findings {
		f := found.Record(found.Fix(""))
		findings = append(findings, Finding{
			Rule:       f.Rule,
			Severity:   Severity(f.Severity),
			Shader:     f.Path.V,
			Target:     f.Profile.V,
			EntryPoint: f.Entry,
			Subject:    f.Subject.V,
			Message:    f.Message,
			VUID:       f.VUID,
			Actual:     pointerTo(f.Actual),
			Limit:      pointerTo(f.Limit),
			Position:   pointerTo(f.Position),
			SourceFile: f.SourceFile,
			SourceLine: f.SourceLine,
			Cause:      f.Cause,
			Remedy:     f.Remedy,
			Fix:        f.Fix,
		})
	}
	return findings
}

func pointerTo(n maybe.Int) *int64 {
	if !n.Known {
		return nil
	}
	return &n.V
}
