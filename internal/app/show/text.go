package show

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/vulkan"
)

func (r record) text(column string) string { return render.Text(r[column]) }

func (r record) number(column string) int64 {
	n, _ := r[column].(int64)
	return n
}

// with returns the column in its layout, or "" when it is NULL.
func (r record) with(layout, column string) string {
	if r[column] == nil {
		return ""
	}
	return fmt.Sprintf(layout, r.text(column))
}

func (r record) flag(column, word string) string { return when(r[column] == int64(1), word) }

func (r record) unused() string { return when(r["accessed"] == int64(0), "unused") }

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func notes(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// page is the text under way. Rows come from the relations, so it says what a query would.
type page struct {
	out  *tabwriter.Writer
	rows map[string][]record
}

func (p *page) line(cells ...string) {
	for i, cell := range cells {
		cells[i] = safetext.Line(cell)
	}
	fmt.Fprintln(p.out, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
}

func (p *page) section(title string, rows []record, each func(record)) {
	if len(rows) > 0 {
		p.line("")
		p.line(title)
	}
	for _, r := range rows {
		each(r)
	}
}

// by groups a relation's rows by an integer column.
func (p *page) by(name, column string) map[int64][]record {
	groups := map[int64][]record{}
	for _, r := range p.rows[name] {
		groups[r.number(column)] = append(groups[r.number(column)], r)
	}
	return groups
}

// Text writes the module for reading.
func Text(w io.Writer, path string, m *analysis.Unit, compiled Figures) error {
	p := &page{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), map[string][]record{}}
	for _, r := range shown() {
		err := eachRow(r, m, func(columns []string, values []driver.Value) {
			p.rows[r.Name] = append(p.rows[r.Name], recordOf(columns, values))
		})
		if err != nil {
			return err
		}
	}
	needed, err := deviceNeeds(m)
	if err != nil {
		return err
	}
	module := p.rows["modules"][0]
	p.line(path)
	p.line("  " + notes(module.with("SPIR-V %s", "spirv_version"), module.with("%s bytes", "module_size"), module.with("%s instructions", "instruction_count"),
		module.text("generator"), module.text("source_language"), module.flag("has_debug_info", "debug info"), when(m.BigEndian, "big-endian")))
	p.line("  sha256 " + module.text("sha256"))
	if missing := module.text("reflection_error"); missing != "" {
		p.line("  not fully reflected: " + missing)
	}
	p.entryPoints()
	p.requirements()
	p.deviceNeeds(needed)
	p.descriptorSets()
	p.heaps()
	p.pushConstants()
	p.rayVariables()
	p.interfaces()
	p.section("Specialization constants", p.rows["spec_constants"], func(r record) {
		p.line("  id "+r.text("spec_id"), r.text("type"), cmp.Or(r.text("name"), r.with("%%%s", "constant_id")), "= "+cmp.Or(r.text("value"), r.text("bits")))
	})
	p.figures(compiled)
	p.code(m)
	return p.out.Flush()
}

func (p *page) entryPoints() {
	modes := p.by("execution_modes", "entry_id")
	p.section("Entry points", p.rows["entry_points"], func(r record) {
		details := []string{
			when(r["local_size_x"] != nil, "workgroup "+r.text("local_size_x")+" x "+r.text("local_size_y")+" x "+r.text("local_size_z")),
			when(r.number("shared_memory") > 0, r.with("%s bytes shared", "shared_memory")), r.flag("spec_dependent", "specializable"),
		}
		for _, mode := range modes[r.number("entry_id")] {
			if !strings.HasPrefix(mode.text("mode"), "LocalSize") {
				details = append(details, strings.TrimSpace(mode.text("mode")+" "+strings.Trim(mode.text("operands"), "[]")))
			}
		}
		p.line("  "+r.text("entry_point"), r.text("stage"), notes(details...))
	})
}

func allowedBy(name string) string {
	var ways []string
	for _, e := range vulkan.Enables(name) {
		if way := e.Key().String(); !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	return cmp.Or(strings.Join(ways, " or "), "not allowed in Vulkan")
}

func (p *page) requirements() {
	uses, listed := map[string]string{}, slices.Concat(p.rows["capabilities"], p.rows["extensions"])
	for _, u := range p.rows["capability_uses"] {
		uses[u.text("capability")] = notes(u.text("opcode")+" at "+u.text("position"), when(u.number("declared") == 0, "NOT DECLARED"))
		if u.number("declared") == 0 {
			listed = append(listed, u)
		}
	}
	p.section("Requirements", listed, func(r record) {
		name := r.text("capability") + r.text("extension")
		p.line("  "+name, allowedBy(name), when(name != "Shader", uses[name]))
	})
}

func (p *page) interfaces() {
	variables := p.by("interface_variables", "entry_id")
	for _, entry := range p.rows["entry_points"] {
		of := when(len(p.rows["entry_points"]) > 1, " of "+entry.text("entry_point")+" ("+entry.text("stage")+")")
		for _, side := range [][2]string{{"in", "Inputs"}, {"out", "Outputs"}} {
			rows := slices.DeleteFunc(slices.Clone(variables[entry.number("entry_id")]), func(r record) bool {
				return r.text("direction") != side[0] || r["location"] == nil && r["builtin"] == nil
			})
			slices.SortStableFunc(rows, func(a, b record) int {
				return cmp.Or(cmp.Compare(a.text("builtin"), b.text("builtin")), cmp.Compare(a.number("location"), b.number("location")))
			})
			p.section(side[1]+of, rows, func(r record) {
				p.line("  "+cmp.Or(r.with("location %s", "location")+r.with(".%s", "component"), r.text("builtin")), r.text("type"),
					cmp.Or(r.text("member_path"), r.text("name"), r.with("%%%s", "variable_id")),
					notes(when(r.number("location_count") > 1, r.with("%s locations", "location_count")), r.text("semantic"), r.text("interpolation"),
						r.flag("patch", "per patch"), r.flag("per_primitive", "per primitive"), r.unused()))
			})
		}
	}
}
