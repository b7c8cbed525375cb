package auditreport

import (
	"bufio"
	"bytes"
	"io"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

type jsonFinding struct {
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

func jsonFindingOf(f verdict.Finding, fix string) jsonFinding {
	text := func(s string) maybe.Value[string] { return maybe.If(s, s != "") }
	return jsonFinding{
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

// totals is what every format says about the run.
type totals struct {
	Passed    bool               `json:"passed"`
	Targets   []string           `json:"targets"`
	Modules   int                `json:"modules"`
	Files     int                `json:"files"`
	Waived    int                `json:"waived"`
	Baselined int                `json:"baselined"`
	Skipped   int                `json:"skipped"`
	Pipelines int                `json:"pipelines"`
	Unchecked int                `json:"unchecked_pipelines,omitempty"`
	Fixed     []verdict.Accepted `json:"fixed,omitempty"`
}

func totalsOf(r *verdict.Result) totals {
	return totals{r.Passed(), r.Targets, r.Modules, r.Files, r.Waived, r.Baselined, r.Skipped, r.Pipelines, r.UncheckedPipelines, r.Fixed}
}

// JSON writes the result as one object.
func JSON(w io.Writer, r *verdict.Result) error { return writeJSON(w, r, nil) }

func writeJSON(w io.Writer, r *verdict.Result, layout *mergedLayout) error {
	document := struct {
		totals
		Layout   *mergedLayout `json:"layout,omitempty"`
		Findings []jsonFinding `json:"findings"`
	}{totalsOf(r), layout, []jsonFinding{}}
	fixOf := r.Fixer()
	return streamJSON(w, document, r.Findings, func(f verdict.Finding) jsonFinding { return jsonFindingOf(f, fixOf(f)) })
}

// streamJSON writes a document whose last array is empty, filling that with a line for each
// finding. A large corpus has too many to encode at once.
func streamJSON[Document, Item any](w io.Writer, document Document, findings []verdict.Finding, item func(verdict.Finding) Item) error {
	frame, err := render.Marshal(document, "")
	if err != nil {
		return err
	}
	inside := bytes.LastIndex(frame, []byte("[]")) + 1
	out := bufio.NewWriter(w) // which keeps its first error for Flush
	_, _ = out.Write(frame[:inside])
	separator := "\n"
	for _, f := range findings {
		line, err := render.Marshal(item(f), "")
		if err != nil {
			return err
		}
		_, _ = out.WriteString(separator)
		if _, err := out.Write(line); err != nil {
			return err
		}
		separator = ",\n"
	}
	_, _ = out.WriteString("\n" + string(frame[inside:]) + "\n")
	return out.Flush()
}
