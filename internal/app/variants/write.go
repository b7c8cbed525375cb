package variants

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Write writes the families as text. all adds the aliases, and the sources that have one variant.
func (r Result) Write(w io.Writer, all bool) error {
	buffer := bufio.NewWriter(w)
	out := render.Printer{Writer: buffer}
	var variants, canGo, single int
	for _, f := range r.Families {
		variants, canGo = variants+f.Variants, canGo+len(f.Aliases)
		if f.Variants == 1 && len(f.Unreadable) == 0 && !all {
			single++
			continue
		}
		f.write(out, all)
	}
	total := fmt.Sprintf("%s of %s; %s can go", render.Count(variants, "variant"), render.Count(len(r.Families), "source"), comma(canGo))
	if single > 0 {
		total += "; " + render.Count(single, "source") + " with one variant"
	}
	if r.Unplaced > 0 {
		total += "; " + render.Count(r.Unplaced, "file") + " of no known source"
	}
	if r.GPU.GPU != "" {
		total += "; GPU figures from " + r.GPU.String()
	}
	out.Line(total)
	return buffer.Flush()
}

func comma(n int) string { return humanize.Comma(int64(n)) }

func (f *Family) write(out render.Printer, all bool) {
	name := render.Join(":", f.Label, cmp.Or(f.Source.V, "(no source) in "+f.Root.V))
	out.Line(name, ": ", render.Count(f.Variants, "variant"), ", ", comma(f.Distinct), " distinct")
	for _, sentence := range f.Sentences() {
		out.Line("  ", sentence)
	}
	if all {
		for _, path := range slices.Sorted(maps.Keys(f.Aliases)) {
			out.Line("    ", path, " = ", f.Aliases[path])
		}
	}
	out.Line()
}

// Sentences says what the defines do, and what could not be told. A define with one value gets none.
func (f *Family) Sentences() (sentences []string) {
	var idle, tied []string
	for _, d := range f.Defines {
		switch {
		case d.Matters.V:
			sentences = append(sentences, d.sentences()...)
		case d.Matters.Known && d.Compared < f.Variants:
			const format = "%s does not matter in the %s that it could be compared in"
			sentences = append(sentences, fmt.Sprintf(format, d.Name, render.Count(d.Compared, "variant")))
		case d.Matters.Known:
			idle = append(idle, d.Name)
		case len(d.Values) > 1:
			tied = append(tied, d.Name)
		}
	}
	if idle != nil {
		sentences = append(sentences, english.WordSeries(idle, "and")+english.PluralWord(len(idle), " never matters", " never matter"))
	}
	if tied != nil {
		sentences = append(sentences, "not known, as no two variants differ in one of these alone: "+strings.Join(tied, ", "))
	}
	if len(f.Defines) == 0 && f.Variants > 1 {
		sentences = append(sentences, "their defines are not known: use spvdb build, or spvdb ingest --defines-from")
	}
	if len(f.Unreadable) > 0 {
		const few = 3
		sentences = append(sentences, "left out, as they cannot be read: "+render.Few(f.Unreadable, few))
	}
	return sentences
}

func (d Define) sentences() (sentences []string) {
	for _, value := range d.Values[1:] {
		if effect := d.effectOf(value); effect != "" {
			sentences = append(sentences, provenance.Setting{Name: d.Name, Value: value}.String()+" "+effect)
		}
	}
	switch {
	case len(d.OnlyWith) > 0:
		return slices.Insert(sentences, 0, d.Name+" matters only with "+provenance.Phrase(d.OnlyWith))
	case sentences == nil:
		return []string{d.Name + " changes the code"}
	}
	return sentences
}

// noun is what a sentence calls a metric.
type noun struct{ metric, singular string }

// headlines are the metrics that text tells. JSON has them all.
var headlines = []noun{
	{"gpu_registers", "register"},
	{"gpu_spills", "spill"},
	{"gpu_instructions", "GPU instruction"},
	{"executed_instructions", "executed instruction"},
	{"executed_samples", "sample"},
	{"barriers", "barrier"},
	{"discards", "discard"},
}

// effectOf returns such as "costs 24 registers and 4 samples, and halves occupancy".
func (d Define) effectOf(value maybe.Value[string]) string {
	var spent, saved, clauses []string
	for _, n := range headlines {
		for _, c := range d.Costs {
			switch {
			case c.Value != value || c.Metric != n.metric:
			case c.Most > 0:
				spent = append(spent, n.amount(c.Least, c.Most))
			default:
				saved = append(saved, n.amount(-c.Most, -c.Least))
			}
		}
	}
	if spent != nil {
		clauses = append(clauses, "costs "+english.WordSeries(spent, "and"))
	}
	if saved != nil {
		clauses = append(clauses, "saves "+english.WordSeries(saved, "and"))
	}
	for _, c := range d.Costs {
		if c.Value == value && c.Metric == metric.Occupancy.Name {
			clauses = append(clauses, c.onOccupancy())
		}
	}
	return strings.Join(clauses, ", and ")
}

func (c Cost) onOccupancy() string {
	verb, rest := "take", fmt.Sprintf(" occupancy from %d to %d", c.From, c.To)
	if c.From == 2*c.To {
		verb, rest = "halve", " occupancy"
	}
	if c.Least != c.Most {
		return "can " + verb + rest
	}
	return verb + "s" + rest
}

func (n noun) amount(least, most int64) string {
	amount := render.Count(int(most), n.singular)
	switch least {
	case most:
		return amount
	case 0:
		return "up to " + amount
	}
	return humanize.Comma(least) + " to " + amount
}
