// Package auditreport writes the result of an audit as text, Markdown, JSON, SARIF, JUnit XML or
// GitHub's annotations.
package auditreport

import (
	"io"

	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Formats lists the formats that [Write] takes.
var Formats = []string{"text", "json", "sarif", "junit", "markdown", GitHub}

// Options says how to write a result.
type Options struct {
	Command string // that gave the result, such as "spvdb lint"
	Format  string
	ByFile  bool         // list the work on each file, in text and Markdown
	All     bool         // leave nothing out of text
	Version string       // of spvdb
	Warn    func(string) // told when a format had no room for some findings
	// Verdict, if set, ends the annotations in place of an audit's own last line.
	Verdict string
	// Linked is the one pipeline that was checked, whose layout goes into text, Markdown and JSON.
	Linked *link.Pipeline
}

// Write writes a result in one of [Formats].
func Write(w io.Writer, r *verdict.Result, o Options) error {
	switch o.Format {
	case "json":
		return writeJSON(w, r, layoutOf(o.Linked))
	case "sarif":
		return writeSARIF(w, r, o)
	case "junit":
		return writeJUnit(w, r, o)
	case GitHub:
		return writeGitHub(w, r, o)
	case "markdown":
		return writeMarkdown(w, r, o)
	}
	return writeText(w, r, o)
}
