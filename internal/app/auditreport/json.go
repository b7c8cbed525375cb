package auditreport

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/verdict"
)

type jsonFinding struct {
	Rule     string              `json:"rule"`
	Severity verdict.Severity    `json:"severity"`
	Profile  maybe.Value[string] `json:"profile"`
	Label    string              `json:"label,omitempty"`
	Root     maybe.Value[string] `json:"root"`
	Path     maybe.Value[string] `json:"path"`
	Subject  maybe.Value[string] `json:"subject"`
	Message  string              `json:"message"`
	Entry    string              `json:"entry_point,omitempty"`
	Actual   maybe.Int           `json:"actual,omitzero"`
	Limit    maybe.Int           `json:"limit,omitzero"`
	VUID     string              `json:"vuid,omitempty"`
}

// totals is what every format says about the run.
type totals struct {
	Passed    bool     `json:"passed"`
	Targets   []string `json:"targets"`
	Modules   int      `json:"modules"`
	Files     int      `json:"files"`
	Waived    int      `json:"waived"`
	Baselined int      `json:"baselined"`
}

func totalsOf(r *verdict.Result) totals {
	return totals{r.Passed(), r.Targets, r.Modules, r.Files, r.Waived, r.Baselined}
}

// JSON writes the result as one object.
func JSON(w io.Writer, r *verdict.Result) error {
	text := func(s string) maybe.Value[string] { return maybe.If(s, s != "") }
	document := struct {
		totals
		Findings []jsonFinding `json:"findings"`
	}{totalsOf(r), []jsonFinding{}}
	return streamJSON(w, document, r.Findings, func(f verdict.Finding) jsonFinding {
		return jsonFinding{f.Rule, f.Severity, text(f.Profile), f.Label, text(f.Root), text(f.Path), text(f.Subject), f.Message(), f.Entry, f.Actual, f.Limit, f.VUID}
	})
}

// streamJSON writes a document whose last array is empty, filling that with a line for each
// finding. A large corpus has too many to encode at once.
func streamJSON[Document, Item any](w io.Writer, document Document, findings []verdict.Finding, item func(verdict.Finding) Item) error {
	frame, err := render.Marshal(document, "")
	if err != nil {
		return err
	}
	inside, out := bytes.LastIndex(frame, []byte("[]"))+1, bufio.NewWriter(w)
	pending := slices.Concat(frame[:inside], []byte("\n"))
	for i, f := range findings {
		line, err := render.Marshal(item(f), "")
		if err != nil {
			return err
		}
		if pending = append(pending, line...); i < len(findings)-1 {
			pending = append(pending, ',')
		}
		if _, err := out.Write(append(pending, '\n')); err != nil {
			return err
		}
		pending = pending[:0]
	}
	if _, err := out.Write(slices.Concat(pending, frame[inside:], []byte("\n"))); err != nil {
		return err
	}
	return out.Flush()
}
