package auditreport

import (
	"bufio"
	"bytes"
	"io"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/verdict"
)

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

func writeJSON(w io.Writer, r *verdict.Result, layout *mergedLayout) error {
	document := struct {
		totals
		Layout   *mergedLayout    `json:"layout,omitempty"`
		Findings []verdict.Record `json:"findings"`
	}{totalsOf(r), layout, []verdict.Record{}}
	fixOf := r.Fixer()
	return streamJSON(w, document, r.Findings, func(f verdict.Finding) verdict.Record { return f.Record(fixOf(f)) })
}

// streamJSON writes a document whose last array is empty, filling that with a line for each
// finding. A large corpus has too many to encode at once.
func streamJSON[Document, Finding, Item any](w io.Writer, document Document, findings []Finding, item func(Finding) Item) error {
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
