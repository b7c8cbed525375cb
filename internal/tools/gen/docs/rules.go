package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/link"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

func deviceRules() (text string) {
	for _, rule := range needs.Topics {
		text += "\n### " + rule.Name + "\n"
		for _, part := range []string{wrap(rule.Doc), featureTable(rule.Features), limitTable(rule.Limits)} {
			if part != "" {
				text += "\n" + part
			}
		}
	}
	return text + "\n"
}

func pipelineNeeds() string {
	features := slices.Concat(vulkan.PipelineFeatures, needs.SizedStages)
	return featureTable(features) + "\n" + limitTable(slices.Concat(vulkan.PipelineLimits, link.Limits))
}

func wrap(paragraph string) (text string) {
	const width = 120
	line := ""
	for word := range strings.FieldsSeq(paragraph) {
		if len(line)+1+len(word) > width {
			text, line = text+line+"\n", ""
		}
		line = strings.TrimSpace(line + " " + word)
	}
	if line != "" {
		text += line + "\n"
	}
	return text
}

func code(name string) string { return "`" + name + "`" }

// tableRow stands for every feature or limit whose other cells are the same.
type tableRow struct {
	cells []string
	vuids []string
}

type table []tableRow

func (t *table) add(vuid string, cells ...string) {
	i := slices.IndexFunc(*t, func(r tableRow) bool { return slices.Equal(r.cells, cells) })
	if i < 0 {
		i, *t = len(*t), append(*t, tableRow{cells: cells})
	}
	if r := &(*t)[i]; !slices.Contains(r.vuids, vuid) {
		r.vuids = append(r.vuids, vuid)
	}
}

func (t table) text(titles ...string) string {
	if len(t) == 0 {
		return ""
	}
	text := header(append(titles, "VUID")...)
	for _, r := range t {
		text += row(append(r.cells, vuidList(r.vuids))...)
	}
	return text
}

// vuidList gives the first VUID in full, and the others by number.
func vuidList(vuids []string) string {
	text := strings.TrimPrefix(vuids[0], "VUID-")
	for _, vuid := range vuids[1:] {
		text += ", " + vuid[strings.LastIndexByte(vuid, '-')+1:]
	}
	return text
}

func featureTable(features []*vulkan.Feature) string {
	var t table
	for _, f := range features {
		name := code(cmp.Or(f.Family, f.Key.Name()))
		if f.Family == "" && !strings.HasSuffix(f.Key.Name(), "Stages") {
			name = code(f.Key.String())
			for _, key := range f.AlsoBy {
				name += " or " + code(key.String())
			}
		}
		t.add(f.VUID, name, f.When)
	}
	return t.text("Feature or property", "Needed when")
}

func limitTable(limits []*vulkan.Limit) string {
	var t table
	for _, l := range limits {
		name, measures := code(l.Key.String()), l.Measures
		if l.Reserve != "" {
			name += " less " + code(l.Reserve.Name())
		}
		if l.Advisory {
			measures += " (warning)"
		}
		t.add(l.VUID, name, measures, floorText(l))
	}
	return t.text("Limit", "Measures", "Every device allows")
}

func floorText(l *vulkan.Limit) string {
	floor := l.Floor(0)
	if l.Reserve != "" {
		floor /= 2
	}
	text := l.Describe(floor)
	if l.Floor(vulkan.Latest) != l.Floor(0) {
		text += fmt.Sprintf("; %d in %v", l.Floor(vulkan.Latest), vulkan.Latest)
	}
	if l.Gate != "" && !l.IsUnderGate() {
		text += ", with " + code(l.Gate.String())
	}
	if l.IsUnpromised {
		text += " (past that, a warning if the target does not state it)"
	}
	return text
}
