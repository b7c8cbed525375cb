package auditreport

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// GitHub is the format of GitHub Actions' annotations. Those are commands to it, so their writer
// must not be a [safetext.Log].
const GitHub = "github"

var (
	messageEscaper  = strings.NewReplacer("%", "%25")
	propertyEscaper = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// annotation is one workflow command.
type annotation struct {
	severity       finding.Severity
	at             location
	title, message string
}

func (a annotation) String() string {
	var properties []string
	if filepath.IsLocal(a.at.file) {
		properties = append(properties, "file="+propertyEscaper.Replace(a.at.file), fmt.Sprint("line=", max(a.at.line, 1)))
	}
	properties = append(properties, "title="+propertyEscaper.Replace(a.title))
	command := fmt.Sprintf("%s %s::%s", a.severity, strings.Join(properties, ","), messageEscaper.Replace(a.message))
	return "::" + safetext.LogText(safetext.Line(command))
}

// writeGitHub writes the most telling findings first, as GitHub shows few beside the code. Its log
// shows only an annotation's message, so that names the file too.
func writeGitHub(w io.Writer, r *verdict.Result, o Options) error {
	out := bufio.NewWriter(w)
	lines := r.BySourceLine(r.Findings)
	findings := pick(lines, mostTelling(lines))
	places, fixOf := newLocator(r), r.Fixer()
	for _, f := range findings {
		at := places.primary(f.Finding)
		title := render.Join(" on ", render.Join(" ", f.Rule, f.Subject), f.Profile)
		fmt.Fprintln(out, annotation{f.Severity, at, title, render.Join(": ", at.file, places.message(f, fixOf(f.Finding)))})
	}
	if len(findings) < len(lines) {
		o.Warn(omissionNote("annotations stop at", lines, findings))
	}
	if r.FixedFails && len(r.Fixed) > 0 {
		message := "the baseline has " + render.Count(len(r.Fixed), "line") + " no longer needed"
		fmt.Fprintln(out, annotation{severity: finding.Error, title: "baseline", message: message})
	}
	text := newPrinter(safetext.NewLog(out))
	text.fixed(r, o.All)
	text.Line(cmp.Or(o.Verdict, Verdict(r)))
	return out.Flush()
}
