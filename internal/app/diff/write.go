package diff

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/comment"
	"github.com/spvdb/spvdb/internal/base/render"
)

// section is one list of differences. Its items are worded only as they are shown.
type section struct {
	title string
	count int
	item  func(i int) string
}

func (s section) heading() string {
	return fmt.Sprintf("%s (%s)", s.title, humanize.Comma(int64(s.count)))
}

func (s section) shown(all bool) int {
	const few = 10
	if all {
		return s.count
	}
	return min(s.count, few)
}

// WriteText writes the diff for a terminal. Unless all is set, each list is cut short.
func (d *Diff) WriteText(w io.Writer, all bool) error {
	buffer := bufio.NewWriter(w)
	out := render.Printer{Writer: buffer}
	out.Line(d.summary())
	for _, s := range d.sections(all) {
		out.Line()
		out.Line(s.heading())
		for i := range s.shown(all) {
			out.Line("  ", s.item(i))
		}
		out.More("  ", s.count-s.shown(all), "")
	}
	return buffer.Flush()
}

// WriteMarkdown writes the diff as a pull request comment. With all, its lists are as long as fit.
func (d *Diff) WriteMarkdown(w io.Writer, all bool) error {
	var page comment.Page
	page.Paragraph("Shaders: " + d.summary())
	for _, s := range d.sections(all) {
		page.Heading(s.heading())
		list := page.List("difference")
		for i := range s.shown(all) {
			list.Item(comment.Code(s.item(i)))
		}
		list.LeaveOut(s.count - s.shown(all))
	}
	return page.Write(w)
}

// sections returns the lists that are not empty, the most important first.
func (d *Diff) sections(all bool) (sections []section) {
	const fewPaths = 3
	add := func(title string, count int, item func(i int) string) {
		if count > 0 {
			sections = append(sections, section{title, count, item})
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
	growth := func(title string, list []Growth) {
		add(title, len(list), func(i int) string { return list[i].Path + ": " + fromTo(list[i].Old, list[i].New) })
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
	add("Binding, layout and interface changes", len(d.Layout), func(i int) string {
		c := d.Layout[i]
		return fmt.Sprintf("%s: %s: was %s, now %s", c.Path, c.What, cmp.Or(c.Old, "absent"), cmp.Or(c.New, "absent"))
	})
	add("New hazards", len(d.Hazards), func(i int) string { return d.Hazards[i].String() })
	add("Cost changes", len(d.Costs), func(i int) string { return d.Costs[i].String() })
	growth("Most hurt", d.Instructions.Hurt)
	growth("Most helped", d.Instructions.Helped)
	paths("Added", d.Added)
	paths("Removed", d.Removed)
	add("Renamed", len(d.Renamed), func(i int) string { return d.Renamed[i].Old + " to " + d.Renamed[i].New })
	paths("Changed", d.Changed)
	paths("Changed in debug info only", d.DebugOnly)
	return sections
}

func (d *Diff) summary() string {
	renamed := ""
	if len(d.Renamed) > 0 {
		renamed = fmt.Sprintf("; %d renamed", len(d.Renamed))
	}
	return fmt.Sprintf("%d added, %d removed, %d changed, %d changed in debug info only, %d unchanged%s; instructions %s",
		len(d.Added), len(d.Removed), len(d.Changed), len(d.DebugOnly), d.Unchanged, renamed,
		fromTo(d.Instructions.Old, d.Instructions.New))
}

func (h Hazard) String() string {
	where := fmt.Sprint("instruction ", h.Position)
	if h.SourceLine > 0 {
		where = fmt.Sprint(h.SourceFile, ":", h.SourceLine)
	}
	return fmt.Sprintf("%s: %s: %s: %s (%s)", h.Path, where, h.Severity, h.Message, h.Rule)
}

func (c CostChange) String() string {
	var measures []string
	for _, m := range c.Measures {
		measures = append(measures, fmt.Sprintf("%s %v to %v", strings.ReplaceAll(m.Name, "_", " "), m.Old, m.New))
	}
	return fmt.Sprintf("%s: %s: %s", c.Path, c.Entry, strings.Join(measures, ", "))
}

func fromTo(before, after int64) string {
	return fmt.Sprintf("%s to %s (%s)", humanize.Comma(before), humanize.Comma(after), percent(before, after))
}
