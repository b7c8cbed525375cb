package diff

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
)

// Style is how a diff is laid out for reading.
type Style struct {
	summary, heading, item string
	escape                 func(string) string
}

// The styles.
var (
	Text     = Style{"%s\n", "\n%s\n", "  %s\n", safetext.Line}
	Markdown = Style{"**Shaders:** %s\n", "\n### %s\n\n", "- %s\n", safetext.Markdown}
)

// Write writes the diff for reading. Unless all is set, each list is cut short.
func (d *Diff) Write(w io.Writer, style Style, all bool) error {
	const fewItems, fewPaths = 10, 3
	out := bufio.NewWriter(w)
	section := func(title string, count int, item func(i int) string) {
		if count > 0 {
			fmt.Fprintf(out, style.heading, fmt.Sprintf("%s (%s)", title, humanize.Comma(int64(count))))
		}
		for i := range count {
			if i == fewItems && !all {
				fmt.Fprintf(out, style.item, fmt.Sprintf("and %s more (--verbose lists them)", humanize.Comma(int64(count-i))))
				return
			}
			fmt.Fprintf(out, style.item, style.escape(item(i)))
		}
	}
	paths := func(title string, list []string) { section(title, len(list), func(i int) string { return list[i] }) }
	requirements := func(title string, list []Requirement) {
		section(title, len(list), func(i int) string {
			q, shown := list[i], fewPaths
			if all {
				shown = len(q.Paths)
			}
			return fmt.Sprintf("%s %s: %s: %s", q.Kind, q.Name, render.Count(len(q.Paths), "shader"), render.Few(q.Paths, shown))
		})
	}
	growth := func(title string, list []Growth) {
		section(title, len(list), func(i int) string { return list[i].Path + ": " + fromTo(list[i].Old, list[i].New) })
	}
	failures := func(title string, list []Unreadable) {
		section(title, len(list), func(i int) string {
			return fmt.Sprintf("%s (%s): %s", list[i].Path, list[i].Build, list[i].Error)
		})
	}
	fmt.Fprintf(out, style.summary, d.summary())
	failures("Unreadable", d.Unreadable)
	failures("Costs and hazards not known", d.Unanalysed)
	requirements("Requirements gained", d.Gained)
	requirements("Requirements lost", d.Lost)
	section("Binding, layout and interface changes", len(d.Layout), func(i int) string {
		c := d.Layout[i]
		return fmt.Sprintf("%s: %s: was %s, now %s", c.Path, c.What, cmp.Or(c.Old, "absent"), cmp.Or(c.New, "absent"))
	})
	section("New hazards", len(d.Hazards), func(i int) string { return d.Hazards[i].String() })
	section("Cost changes", len(d.Costs), func(i int) string { return d.Costs[i].String() })
	growth("Most hurt", d.Instructions.Hurt)
	growth("Most helped", d.Instructions.Helped)
	paths("Added", d.Added)
	paths("Removed", d.Removed)
	section("Renamed", len(d.Renamed), func(i int) string { return d.Renamed[i].Old + " to " + d.Renamed[i].New })
	paths("Changed", d.Changed)
	paths("Changed in debug info only", d.DebugOnly)
	return out.Flush()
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
