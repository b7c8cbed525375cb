package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/safetext"
)

// Printer writes lines that are safe for a terminal. Its writer is one that keeps its first error,
// as a bufio.Writer does.
type Printer struct{ io.Writer }

// Line writes the parts as one line.
func (p Printer) Line(parts ...string) { fmt.Fprintln(p, safetext.Line(strings.Join(parts, ""))) }

// More ends a list that leaves out count items, if it does. noun may be empty.
func (p Printer) More(indent string, count int, noun string) {
	if count <= 0 {
		return
	}
	what := humanize.Comma(int64(count)) + " more"
	if noun != "" {
		what = Count(count, "more "+noun)
	}
	p.Line(indent, "and ", what, " (--verbose lists them)")
}
