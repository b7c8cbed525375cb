package diff

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/base/comment"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
)

// section is one list of differences. Its items are worded only as they are shown.
type section struct {
	title string
	count int
	item  func(i int) string
	whole bool // it is never cut short
}

func (s section) heading() string {
	return fmt.Sprintf("%s (%s)", s.title, count(s.count))
}

func (s section) shown(all bool) int {
	const few = 10
	if all || s.whole {
		return s.count
	}
	return min(s.count, few)
}

// WriteText writes the diff for a terminal. Unless all is set, each list is cut short.
func (d *Diff) WriteText(w io.Writer, all bool) error {
	buffer := bufio.NewWriter(w)
	out := render.Printer{Writer: buffer}
	out.Line(d.Headline())
	d.writeSummaryText(out, all)
	for _, s := range d.sections(all) {
		out.Line()
		out.Line(s.heading())
		for i := range s.shown(all) {
			out.Line("  ", s.item(i))
		}
		out.More("  ", s.count-s.shown(all), "")
	}
	d.writeCodeText(out)
	return buffer.Flush()
}

// WriteMarkdown writes the diff as a pull request comment. With all, its lists are as long as fit.
func (d *Diff) WriteMarkdown(w io.Writer, all bool) error {
	var page comment.Page
	page.Paragraph("Shaders: " + d.Headline())
	d.writeGateMarkdown(&page)
	d.writeSummaryMarkdown(&page, all)
	for _, s := range d.sections(all) {
		s.writeMarkdown(&page, all)
	}
	d.writeCodeMarkdown(&page)
	return page.Write(w)
}

func (s section) writeMarkdown(page *comment.Page, all bool) {
	page.Heading(s.heading())
	list := page.List("difference")
	for i := range s.shown(all) {
		list.Item(comment.Code(s.item(i)))
	}
	list.LeaveOut(s.count - s.shown(all))
}

func (d *Diff) writeGateMarkdown(page *comment.Page) {
	if d.Gate == nil {
		return
	}
	if d.Gate.Passed {
		page.Paragraph("The gate passed: " + strings.Join(d.Gate.Conditions, ", "))
		return
	}
	page.Heading("The gate failed")
	list := page.List("failure")
	if len(d.Unreadable) > 0 {
		list.Item(render.Count(len(d.Unreadable), "unreadable file"))
	}
	for _, f := range d.Gate.Failures {
		list.Item(comment.Code(f.String()))
	}
}

// sections returns the lists that are not empty, the most important first.
func (d *Diff) sections(all bool) (sections []section) {
	const fewPaths = 3
	add := func(title string, count int, item func(i int) string) {
		if count > 0 {
			sections = append(sections, section{title: title, count: count, item: item})
		}
	}
	paths := func(title string, list []string) { add(title, len(list), func(i int) string { return list[i] }) }
	requirements := func(title string, list []Requirement) {
		add(title, len(list), func(i int) string {
			q, shown := list[i], fewPaths
			if all {
				shown = len(q.Paths)
			}
			return fmt.Sprintf("%s %s: %s: %s", q.Kind, q.Name, render.Count(len(q.Paths), "shader"), render.Few(q.Paths, shown))
		})
	}
	extremes := func(title string, pick func(MetricSummary) *EntryGrowth) {
		if lines := d.extremes(pick); len(lines) > 0 {
			sections = append(sections, section{title, len(lines), func(i int) string { return lines[i] }, true})
		}
	}
	failures := func(title string, list []Unreadable) {
		add(title, len(list), func(i int) string {
			return fmt.Sprintf("%s (%s): %s", list[i].Path, list[i].Build, list[i].Error)
		})
	}
	failures("Unreadable", d.Unreadable)
	failures("Costs and hazards not known", d.Unanalysed)
	requirements("Requirements gained", d.Gained)
	requirements("Requirements lost", d.Lost)
	add("Binding, layout and interface changes", len(d.Layout), func(i int) string { return d.Layout[i].String() })
	add("New hazards", len(d.Hazards), func(i int) string { return d.Hazards[i].String() })
	add("Precision changes", len(d.Precision), func(i int) string { return d.Precision[i].String() })
	extremes("Most hurt", func(s MetricSummary) *EntryGrowth { return s.MostHurt })
	extremes("Most helped", func(s MetricSummary) *EntryGrowth { return s.MostHelped })
	add("Cost changes", len(d.Costs), func(i int) string { return d.Costs[i].String() })
	paths("Added", d.Added)
	paths("Removed", d.Removed)
	add("Renamed", len(d.Renamed), func(i int) string { return d.Renamed[i].Old + " to " + d.Renamed[i].New })
	paths("Changed", d.Changed)
	paths("Changed in debug info only", d.DebugOnly)
	return sections
}

// Headline counts the files of each kind, in one line.
func (d *Diff) Headline() string {
	renamed := ""
	if len(d.Renamed) > 0 {
		renamed = fmt.Sprintf("; %d renamed", len(d.Renamed))
	}
	return fmt.Sprintf("%d added, %d removed, %d changed, %d changed in debug info only, %d unchanged%s; instructions %s",
		len(d.Added), len(d.Removed), len(d.Changed), len(d.DebugOnly), d.Unchanged, renamed,
		fromTo(maybe.Of(d.Instructions.Old), maybe.Of(d.Instructions.New)))
}

func (h Hazard) String() string {
	where := fmt.Sprint("instruction ", h.Position)
	if h.SourceLine > 0 {
		where = fmt.Sprint(h.SourceFile, ":", h.SourceLine)
	}
	return fmt.Sprintf("%s: %s: %s: %s (%s)", h.Path, where, h.Severity, h.Message, h.Rule)
}

func (c Change) describe() string {
	return fmt.Sprintf("was %s, now %s", cmp.Or(c.Old, "absent"), cmp.Or(c.New, "absent"))
}

func (u Unreadable) describe() string { return fmt.Sprintf("in the %s build: %s", u.Build, u.Error) }

func (c CostChange) String() string {
	return fmt.Sprintf("%s: %s: %s", c.Path, c.Entry, describeMeasures(c.Measures))
}

func describeMeasures(measures []Measure) string {
	var parts []string
	for _, m := range measures {
		parts = append(parts, fmt.Sprintf("%s %v to %v", render.Join(" on ", m.Name, m.GPU), m.Old, m.New))
	}
	return strings.Join(parts, ", ")
}
