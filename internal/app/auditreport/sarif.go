package auditreport

import (
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/verdict"
)

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID string `json:"id"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
	} `json:"physicalLocation"`
}

type sarifResult struct {
	RuleID     string           `json:"ruleId"`
	Level      verdict.Severity `json:"level"`
	Message    sarifText        `json:"message"`
	Locations  []sarifLocation  `json:"locations,omitempty"`
	Properties struct {
		Profile string `json:"profile,omitempty"`
		Subject string `json:"subject,omitempty"`
		Entry   string `json:"entry_point,omitempty"`
		VUID    string `json:"vuid,omitempty"`
	} `json:"properties"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules,omitempty"`
		} `json:"driver"`
	} `json:"tool"`
	Properties totals        `json:"properties"`
	Results    []sarifResult `json:"results"`
}

// linkEscaper keeps a name from becoming a link, which SARIF allows in plain messages.
var linkEscaper = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// SARIF writes the result as SARIF 2.1.0, with paths relative to the working directory.
func SARIF(w io.Writer, r *verdict.Result, version string) error {
	run := sarifRun{Properties: totalsOf(r), Results: []sarifResult{}}
	run.Tool.Driver.Name, run.Tool.Driver.Version = "spvdb", version
	for _, g := range r.Groups() {
		if rules := &run.Tool.Driver.Rules; !slices.Contains(*rules, sarifRule{g.Rule}) {
			*rules = append(*rules, sarifRule{g.Rule})
		}
	}
	document := struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
	relative := r.Relative(fspath.Real("."))
	return streamJSON(w, document, r.Findings, func(f verdict.Finding) sarifResult {
		result := sarifResult{RuleID: f.Rule, Level: f.Severity, Message: sarifText{linkEscaper.Replace(f.Message())}}
		p := &result.Properties
		p.Profile, p.Subject, p.Entry, p.VUID = f.Profile, f.Subject, f.Entry, f.VUID
		if f.Root != "" {
			result.Locations = make([]sarifLocation, 1)
			result.Locations[0].Physical.Artifact.URI = (&url.URL{Path: relative(f.File)}).String()
		}
		return result
	})
}
