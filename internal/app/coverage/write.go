package coverage

import (
	"bufio"
	"database/sql/driver"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/comment"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
)

// Formats lists the formats that [Coverage.Write] takes.
var Formats = []string{"text", "json", "markdown"}

// Options says how to write the coverage.
type Options struct {
	Format  string
	All     bool                 // leave nothing out of text
	AtLeast maybe.Value[float64] // the share that a release needs
}

// Passed reports whether every file was read, and the share that is asked for is reached.
func (c *Coverage) Passed(atLeast maybe.Value[float64]) bool {
	return c.Unreadable == 0 && c.Reaches(atLeast.V)
}

// Write writes the coverage in one of [Formats].
func (c *Coverage) Write(w io.Writer, o Options) error {
	switch o.Format {
	case "json":
		return render.JSON(w, struct {
			*Coverage
			Passed bool `json:"passed"`
		}{c, c.Passed(o.AtLeast)})
	case "markdown":
		return c.writeMarkdown(w, o)
	}
	return c.writeText(w, o)
}

// Percent rounds a share down, so that it never reads as a bar that it misses.
func Percent(share float64) string {
	tenths := math.Floor((share + roundingError) * 1000)
	return strconv.FormatFloat(tenths/10, 'f', -1, 64) + "%"
}

// Headline says how many targets run everything.
func (c *Coverage) Headline() string {
	return fmt.Sprintf("%s run every shader", c.standing(c.Passing, c.Share))
}

func (c *Coverage) standing(passing int, share float64) string {
	of := Percent(share)
	if c.Weighted {
		of += " of players"
	}
	return fmt.Sprintf("%d of %s (%s)", passing, render.Count(c.Targets, "target"), of)
}

func (c *Coverage) summary(atLeast maybe.Value[float64]) string {
	text := render.Count(c.Modules, "module") + " in " + render.Count(c.Files, "file") + " checked"
	if c.Waived > 0 {
		text += fmt.Sprintf(", %d waived", c.Waived)
	}
	text += fmt.Sprintf(", %d skipped with no SPIR-V", c.Skipped)
	needed := strconv.FormatFloat(atLeast.V*100, 'g', 10, 64) + "%"
	switch {
	case c.Unreadable > 0:
		return fmt.Sprintf("FAILED: %s could not be checked, and spvdb audit says why; %s", render.Count(c.Unreadable, "file"), text)
	case !c.Passed(atLeast):
		return fmt.Sprintf("FAILED: %s is under %s; %s", Percent(c.Share), needed, text)
	case atLeast.Known:
		return fmt.Sprintf("PASSED: %s is at least %s; %s", Percent(c.Share), needed, text)
	}
	return text
}

func (b Blocker) title() string { return strings.TrimSpace(b.Rule + " " + b.Subject) }

func (c *Coverage) writeText(w io.Writer, o Options) error {
	most := func(few int) int {
		if o.All {
			return math.MaxInt
		}
		return few
	}
	buffer := bufio.NewWriter(w)
	out := render.Printer{Writer: buffer}
	out.Line(c.Headline())
	if len(c.Blockers) > 0 {
		out.Line()
		if err := c.writeBlockers(out, most(6)); err != nil {
			return err
		}
		out.Line()
	}
	shown := c.Fixes[:min(len(c.Fixes), most(5))]
	for i, fix := range shown {
		out.Line(fmt.Sprintf("%d. Mend %s to reach %s", i+1, render.Count(len(fix.Files), "file"), c.standing(fix.PassingAfter, fix.ShareAfter)))
		out.Line("   " + render.Few(fix.Files, most(3)))
		out.Line("   for " + render.Few(fix.Subjects, most(3)))
		if o.All {
			out.Line("   wins " + strings.Join(fix.Wins, ", "))
		}
	}
	out.More("", len(c.Fixes)-len(shown), "fix")
	out.Line()
	out.Line(c.summary(o.AtLeast))
	return buffer.Flush()
}

func (c *Coverage) writeBlockers(out render.Printer, most int) error {
	var rows [][]driver.Value
	for _, b := range c.Blockers[:min(len(c.Blockers), most)] {
		rows = append(rows, []driver.Value{b.title(), int64(b.Targets), int64(b.Files)})
	}
	err := render.All(render.New("table", out, 0), []string{"what stops the others", "targets", "files"}, rows)
	out.More("", len(c.Blockers)-len(rows), "")
	return err
}

func (c *Coverage) writeMarkdown(w io.Writer, o Options) error {
	const few = 3
	var page comment.Page
	page.Heading("spvdb coverage: " + c.Headline())
	page.Paragraph(c.summary(o.AtLeast))
	fixes := page.Table("fix", "Fix", "Files to mend", "For", "Then passing")
	for i, fix := range c.Fixes {
		files := comment.Code(render.Few(fix.Files, few))
		subjects := comment.Code(render.Few(fix.Subjects, few))
		fixes.Row(strconv.Itoa(i+1), files, subjects, c.standing(fix.PassingAfter, fix.ShareAfter))
	}
	blockers := page.Table("problem", "What stops the others", "Targets", "Files")
	for _, b := range c.Blockers {
		blockers.Row(comment.Code(b.title()), strconv.Itoa(b.Targets), strconv.Itoa(b.Files))
	}
	return page.Write(w)
}
