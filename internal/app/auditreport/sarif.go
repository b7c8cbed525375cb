package auditreport

import (
	"crypto/sha256"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

type sarifText struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID            string    `json:"id"`
	Short         sarifText `json:"shortDescription"`
	Full          sarifText `json:"fullDescription"`
	Help          sarifText `json:"help"`
	Configuration struct {
		Level finding.Severity `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifResult struct {
	RuleID       string           `json:"ruleId"`
	Level        finding.Severity `json:"level"`
	Message      sarifText        `json:"message"`
	Locations    []sarifLocation  `json:"locations"`
	Related      []sarifLocation  `json:"relatedLocations,omitempty"`
	Fingerprints struct {
		Alert string `json:"primaryLocationLineHash"` // the one name that GitHub reads
	} `json:"partialFingerprints"`
	Properties sarifProperties `json:"properties"`
}

type sarifProperties struct {
	Profile  string `json:"profile,omitempty"`
	Subject  string `json:"subject,omitempty"`
	Entry    string `json:"entry_point,omitempty"`
	VUID     string `json:"vuid,omitempty"`
	Module   string `json:"module,omitempty"`
	Pipeline string `json:"pipeline,omitempty"`
	Cause    string `json:"cause,omitempty"`
	Remedy   string `json:"remedy,omitempty"`
	Fix      string `json:"fix,omitempty"`

	Files    int                  `json:"files,omitempty"`
	Variants int                  `json:"variants,omitempty"`
	Defines  []provenance.Setting `json:"defines,omitempty"`
}

type sarifNotification struct {
	Level   finding.Severity `json:"level"`
	Message sarifText        `json:"message"`
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules,omitempty"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations,omitempty"`
	Properties  struct {
		totals
		Omitted int `json:"omitted,omitempty"`
	} `json:"properties"`
	Results []sarifResult `json:"results"`
}

// linkEscaper keeps a name from becoming a link, which SARIF allows in plain messages.
var linkEscaper = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func sarifMessage(text string) sarifText { return sarifText{linkEscaper.Replace(text)} }

// writeSARIF writes SARIF 2.1.0, with paths relative to the repository.
func writeSARIF(w io.Writer, r *verdict.Result, o Options) error {
	lines := r.BySourceLine(r.Findings)
	findings := mostTellingInOrder(lines)
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver.Name, run.Tool.Driver.Version = "spvdb", o.Version
	run.Tool.Driver.Rules = sarifRules(r, findings)
	run.Properties.totals = totalsOf(r)
	run.Properties.Omitted = len(lines) - len(findings)
	if run.Properties.Omitted > 0 {
		note := omissionNote("code scanning shows", lines, findings)
		run.Invocations = []sarifInvocation{{true, []sarifNotification{{finding.Warning, sarifText{note}}}}}
		o.Warn(note)
	}
	document := struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}}
	results := sarifResults{locator: newLocator(r), fixOf: r.Fixer(), seen: map[string]int{}}
	return streamJSON(w, document, findings, results.of)
}

func sarifRules(r *verdict.Result, findings []verdict.LineFinding) (rules []sarifRule) {
	listed := map[string]bool{}
	for _, f := range findings {
		if listed[f.Rule] {
			continue
		}
		listed[f.Rule] = true
		rule := r.Rule(f.Rule)
		summary := sarifMessage(rule.Summary)
		added := sarifRule{ID: rule.Name, Short: summary, Full: summary, Help: sarifMessage(rule.Help)}
		added.Configuration.Level = rule.Severity
		rules = append(rules, added)
	}
	return rules
}

type sarifResults struct {
	locator
	fixOf func(verdict.Finding) string
	seen  map[string]int // by fingerprint
}

func (s sarifResults) of(line verdict.LineFinding) sarifResult {
	f := line.Finding
	result := sarifResult{RuleID: f.Rule, Level: f.Severity, Properties: sarifProperties{
		Profile:  f.Profile,
		Subject:  f.Subject,
		Entry:    f.Entry,
		VUID:     f.VUID,
		Module:   s.modulePath(f),
		Pipeline: f.Pipeline,
		Cause:    f.Cause(),
		Remedy:   f.Action(),
		Fix:      s.fixOf(f),
	}}
	if f.SourceLine != 0 {
		reach := s.result.Reach(line.All)
		result.Properties.Files, result.Properties.Variants, result.Properties.Defines = len(reach.Files), reach.Variants, reach.With
	}
	result.Locations, result.Related = s.locate(line)
	result.Fingerprints.Alert = s.fingerprint(f)
	result.Message = sarifMessage(s.message(line, result.Properties.Fix))
	return result
}

// fingerprint lasts as long as the finding's line in a baseline would, whatever its amount.
// At a source line it names no module, as variants come and go.
func (s sarifResults) fingerprint(f verdict.Finding) string {
	line := verdict.Accept(f, s.relative)
	if at, found := s.source(f, f.Place); found {
		line.Label, line.Path = "", at.file
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q", []string{line.String(), line.Entry, f.VUID}))
	text := fmt.Sprintf("%x", hash[:8])
	s.seen[text]++
	return fmt.Sprintf("%s:%d", text, s.seen[text])
}
