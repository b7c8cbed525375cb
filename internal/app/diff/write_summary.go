package diff

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/comment"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
)

var summaryColumns = []string{"Metric", "Total", "In affected shaders", "Helped", "Hurt"}

// summaryRows has a row for each metric that moved or, with all, for every one.
func (d *Diff) summaryRows(all bool) (rows [][]string) {
	for _, s := range d.Summary {
		if s.Helped+s.Hurt == 0 && !all {
			continue
		}
		rows = append(rows, []string{s.title(), s.describeTotal(), fromTo(s.Affected.Old, s.Affected.New), count(s.Helped), count(s.Hurt)})
	}
	return rows
}

func (s MetricSummary) title() string { return render.Join(" on ", s.Metric, s.GPU) }

func (s MetricSummary) describeTotal() string {
	if s.Total == nil {
		return "?"
	}
	total := fromTo(s.Total.Old, s.Total.New)
	if s.Unknown > 0 {
		total += ", without " + count(s.Unknown) + " unknown"
	}
	return total
}

func (d *Diff) summaryHeading() string {
	first, compilers := d.Summary[0], ""
	if len(d.GPUs) == 1 && d.metrics[len(d.metrics)-1].IsMeasured() {
		compilers = "; GPU figures from " + d.GPUs[0].String()
	}
	if first.Total == nil {
		return "Costs, with calls expanded" + compilers + "; for totals, pass --totals"
	}
	return "Costs of " + render.Count(first.EntryPoints+first.Unknown, "entry point") + ", with calls expanded" + compilers
}

func (d *Diff) writeSummaryText(out render.Printer, all bool) {
	rows := d.summaryRows(all)
	if len(rows) == 0 {
		return
	}
	out.Line()
	out.Line(d.summaryHeading())
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{summaryColumns}, rows...) {
		fmt.Fprintln(table, "  "+strings.Join(row, "\t"))
	}
	_ = table.Flush() // the printer's writer keeps the error
}

func (d *Diff) writeSummaryMarkdown(page *comment.Page, all bool) {
	rows := d.summaryRows(all)
	if len(rows) == 0 {
		return
	}
	page.Heading(d.summaryHeading())
	table := page.Table("metric", summaryColumns...)
	for _, row := range rows {
		row[0] = comment.Code(row[0])
		table.Row(row...)
	}
}

// extremes words, for each metric, the entry point that pick gives, if any.
func (d *Diff) extremes(pick func(MetricSummary) *EntryGrowth) (lines []string) {
	for _, s := range d.Summary {
		if g := pick(s); g != nil {
			lines = append(lines, fmt.Sprintf("%s: %s: %s %s", g.Path, g.Entry, s.title(), fromTo(maybe.Of(g.Old), maybe.Of(g.New))))
		}
	}
	return lines
}

func count(n int) string { return humanize.Comma(int64(n)) }

// fromTo gives no percentage of zero, or of what is unknown.
func fromTo(before, after maybe.Int) string {
	text := figure(before) + " to " + figure(after)
	if !before.Known || !after.Known || before.V == 0 {
		return text
	}
	return fmt.Sprintf("%s (%+.2f%%)", text, 100*float64(after.V-before.V)/float64(before.V))
}

func figure(n maybe.Int) string {
	if !n.Known {
		return n.String()
	}
	return humanize.Comma(n.V)
}
