// Package auditreport writes the result of an audit as text, JSON, SARIF or JUnit XML.
package auditreport

import (
	"bufio"
	"database/sql/driver"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/verdict"
)

// fewFindings is how many of one cause are shown unless all are asked for.
const fewFindings = 5

// Text writes the findings grouped by cause. With all, it lists every one.
func Text(w io.Writer, r *verdict.Result, all bool) error {
	out := bufio.NewWriter(w)
	if len(r.Targets) > 1 {
		var rows [][]driver.Value
		for _, target := range r.Targets {
			rows = append(rows, []driver.Value{target, int64(r.Failing(target))})
		}
		if err := render.All(render.New("table", out, 0), []string{"target", "failing shaders"}, rows); err != nil {
			return err
		}
		fmt.Fprintln(out)
	}
	for _, g := range r.Groups() {
		writeGroup(out, g, all)
	}
	fmt.Fprintln(out, safetext.Line(Verdict(r)))
	return out.Flush()
}

// Title names a group of findings.
func Title(g *verdict.Group) string {
	text := strings.TrimSpace(g.Rule + " " + g.Subject)
	if g.Profile != "" {
		text += " on " + g.Profile
	}
	return text
}

func writeGroup(out io.Writer, g *verdict.Group, all bool) {
	line := func(layout string, args ...any) { fmt.Fprintln(out, safetext.Line(fmt.Sprintf(layout, args...))) }
	line("%s: %s: %s", g.Severity, Title(g), render.Count(g.Files, "file"))
	remedy := g.Remedy()
	if remedy != "" {
		line("  %s", remedy)
	}
	shown := g.Findings
	// What a team has denied, or that could not be read, is a list to work through.
	if !all && g.Profile != "" {
		shown = shown[:min(len(shown), fewFindings)]
	}
	for _, f := range shown {
		line("    %s", describe(f, remedy == ""))
	}
	if more := len(g.Findings) - len(shown); more > 0 {
		line("    and %d more (--verbose lists them)", more)
	}
	fmt.Fprintln(out)
}

func describe(f verdict.Finding, withRemedy bool) string {
	text := f.String()
	if f.Entry != "" && f.Entry != "main" {
		text += " (" + f.Entry + ")"
	}
	detail := f.Reason
	if detail == "" && f.Profile == "" && !strings.HasPrefix(f.Rule, "denied-") {
		detail = f.Subject
	}
	if withRemedy {
		detail = strings.Trim(detail+"; "+f.Remedy, "; ")
	}
	return strings.Trim(text+": "+detail, ": ")
}

// Verdict says in one line what was checked and how it went.
func Verdict(r *verdict.Result) string {
	text := "FAILED"
	if r.Passed() {
		text = "PASSED"
	}
	targets := "no target"
	if len(r.Targets) > 0 {
		targets = strings.Join(r.Targets, ", ")
	}
	text += fmt.Sprintf(": %s in %s checked against %s; %s, %s", render.Count(r.Modules, "module"), render.Count(r.Files, "file"),
		targets, render.Count(r.Count(verdict.Error), "error"), render.Count(r.Count(verdict.Warning), "warning"))
	for _, part := range []struct {
		n    int
		what string
	}{{r.Waived, "waived"}, {r.Baselined, "in the baseline"}, {r.Fixed, "in the baseline now fixed"}, {r.Skipped, "skipped with no SPIR-V"}} {
		if part.n > 0 {
			text += fmt.Sprintf(", %d %s", part.n, part.what)
		}
	}
	return text
}
