package listing

import (
	"database/sql/driver"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

type column struct {
	name  string
	value func(Row) driver.Value
}

func textColumn(name string, text func(Row) string) column {
	return column{name, func(r Row) driver.Value {
		if text(r) == "" {
			return nil
		}
		return text(r)
	}}
}

func numberColumn(name string, number func(Row) maybe.Int) column {
	return column{name, func(r Row) driver.Value {
		if !number(r).Known {
			return nil
		}
		return number(r).V
	}}
}

// Write writes the rows. For a reader, the root is part of the path, and an empty label or error column is left out.
func (p Page) Write(w render.Writer, forReader bool) error {
	label, failure := textColumn("label", func(r Row) string { return r.Label }), textColumn("error", func(r Row) string { return r.Error })
	place := []column{textColumn("root", func(r Row) string { return r.Root }), textColumn("path", func(r Row) string { return r.Path })}
	if forReader {
		place = []column{textColumn("path", func(r Row) string { return (&provenance.File{Root: r.Root, Path: r.Path}).String() })}
	}
	ifAny := func(c column) []column {
		if forReader && !slices.ContainsFunc(p.Rows, func(r Row) bool { return c.value(r) != nil }) {
			return nil
		}
		return []column{c}
	}
	figures := []column{
		textColumn("stage", func(r Row) string { return strings.Join(r.Stages, ", ") }),
		numberColumn("module_size", func(r Row) maybe.Int { return r.ModuleSize }),
		numberColumn("instruction_count", func(r Row) maybe.Int { return r.InstructionCount }),
	}
	if p.Metric != "" {
		figures = append(figures, numberColumn(p.Metric, func(r Row) maybe.Int { return r.Figure }))
	}
	var names []string
	rows := make([][]driver.Value, len(p.Rows))
	for _, c := range slices.Concat(ifAny(label), place, figures, ifAny(failure)) {
		names = append(names, c.name)
		for i, row := range p.Rows {
			rows[i] = append(rows[i], c.value(row))
		}
	}
	return render.All(w, names, rows)
}
