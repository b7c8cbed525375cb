package verdict

import (
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
)

// Record is a finding with every field spelt out. JSON is this, and SQL and the Go API are taken from it.
type Record struct {
	Rule       string              `json:"rule"`
	Severity   finding.Severity    `json:"severity"`
	Profile    maybe.Value[string] `json:"profile"`
	Label      string              `json:"label,omitempty"`
	Root       maybe.Value[string] `json:"root"`
	Path       maybe.Value[string] `json:"path"`
	Subject    maybe.Value[string] `json:"subject"`
	Message    string              `json:"message"`
	Entry      string              `json:"entry_point,omitempty"`
	Actual     maybe.Int           `json:"actual,omitzero"`
	Limit      maybe.Int           `json:"limit,omitzero"`
	VUID       string              `json:"vuid,omitempty"`
	Position   maybe.Int           `json:"position,omitzero"`
	SourceFile string              `json:"source_file,omitempty"`
	SourceLine int                 `json:"source_line,omitempty"`
	Pipeline   string              `json:"pipeline,omitempty"`
	Cause      string              `json:"cause,omitempty"`
	Remedy     string              `json:"remedy,omitempty"`
	Fix        string              `json:"fix,omitempty"`
}

// Record flattens the finding. fix comes from [Finding.Fix] or [Result.Fixer].
func (f Finding) Record(fix string) Record {
	text := func(s string) maybe.Value[string] { return maybe.If(s, s != "") }
	return Record{
		Rule:       f.Rule,
		Severity:   f.Severity,
		Profile:    text(f.Profile),
		Label:      f.Label,
		Root:       text(f.Root),
		Path:       text(f.Path),
		Subject:    text(f.Subject),
		Message:    f.Message(),
		Entry:      f.Entry,
		Actual:     f.Actual,
		Limit:      f.Limit,
		VUID:       f.VUID,
		Position:   f.Position,
		SourceFile: f.SourceFile,
		SourceLine: f.SourceLine,
		Pipeline:   f.Pipeline,
		Cause:      f.Cause(),
		Remedy:     f.Action(),
		Fix:        fix,
	}
}
