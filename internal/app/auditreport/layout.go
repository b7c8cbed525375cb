package auditreport

import (
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/base/comment"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/link"
)

// mergedLayout is what the stages of a pipeline need together.
type mergedLayout struct {
	Bindings      []mergedBinding `json:"bindings"`
	PushConstants []mergedRange   `json:"push_constants"`
}

type mergedBinding struct {
	Set     int64     `json:"descriptor_set"`
	Binding uint32    `json:"binding"`
	Type    string    `json:"descriptor_type"`
	Count   maybe.Int `json:"descriptor_count"` // unknown for a runtime array
	Stages  []string  `json:"stages"`
	Name    string    `json:"name"`
}

type mergedRange struct {
	Offset int64    `json:"byte_offset"`
	Size   int64    `json:"size"`
	Stages []string `json:"stages"`
}

// layoutOf returns nil for no pipeline.
func layoutOf(p *link.Pipeline) *mergedLayout {
	if p == nil {
		return nil
	}
	l := &mergedLayout{[]mergedBinding{}, []mergedRange{}}
	for _, set := range p.Layout.Sets {
		for _, b := range set.Bindings {
			count := maybe.If(b.Count, !b.Unbounded)
			l.Bindings = append(l.Bindings, mergedBinding{set.Number, b.Binding, b.Type.String(), count, b.Stages.Names(), b.Name})
		}
	}
	for _, r := range p.Layout.PushConstants {
		l.PushConstants = append(l.PushConstants, mergedRange{r.Offset, r.Size, r.Stages.Names()})
	}
	return l
}

// layoutTable is one part of a merged layout, as a person reads it.
type layoutTable struct {
	noun    string
	columns []string
	rows    [][]driver.Value
}

func layoutTables(p *link.Pipeline) []layoutTable {
	l := layoutOf(p)
	if l == nil {
		return nil
	}
	bindings := layoutTable{noun: "descriptor", columns: []string{"set", "binding", "type", "count", "stages", "name"}}
	for _, b := range l.Bindings {
		var count driver.Value = "unbounded"
		if b.Count.Known {
			count = b.Count.V
		}
		row := []driver.Value{b.Set, int64(b.Binding), b.Type, count, strings.Join(b.Stages, ", "), b.Name}
		bindings.rows = append(bindings.rows, row)
	}
	ranges := layoutTable{noun: "push constant range", columns: []string{"offset", "size", "stages"}}
	for _, r := range l.PushConstants {
		ranges.rows = append(ranges.rows, []driver.Value{r.Offset, r.Size, strings.Join(r.Stages, ", ")})
	}
	return []layoutTable{bindings, ranges}
}

func (p printer) layout(pipeline *link.Pipeline) error {
	for _, table := range layoutTables(pipeline) {
		p.Line(render.Count(len(table.rows), table.noun))
		if len(table.rows) > 0 {
			if err := render.All(render.New("table", p, 0), table.columns, table.rows); err != nil {
				return err
			}
		}
		p.Line()
	}
	return nil
}

// features says what makes a pipeline legal, for when there is no target to hold it to.
func (p printer) features(pipeline *link.Pipeline) {
	for _, f := range link.Check(pipeline).Findings {
		if len(f.Unless) > 0 && f.Unless[0].Feature() != nil {
			p.Line("needs ", f.Unless[0].Feature().Key.Name(), ": ", f.Subject, ": ", f.Reason)
			p.Line()
		}
	}
}

func markdownLayout(page *comment.Page, pipeline *link.Pipeline) {
	for _, part := range layoutTables(pipeline) {
		table := page.Table(part.noun, part.columns...)
		for _, row := range part.rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = comment.Code(fmt.Sprint(cell))
			}
			table.Row(cells...)
		}
	}
}
