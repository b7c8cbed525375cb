package serve

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/queries"
)

// layoutSections are queries on the relations, so the page says what SQL would.
var layoutSections = []struct{ title, query string }{
	{"Entry points", `SELECT entry_point AS "entry point", stage, local_size_x || ' × ' || local_size_y || ' × ' || local_size_z AS workgroup,
		nullif(shared_memory, 0) AS "shared bytes" FROM entry_points WHERE module_id = :module ORDER BY entry_id`},
	{"Descriptors", `SELECT descriptor_set AS "set", binding, name, type_name AS type, descriptor_type AS descriptor,
		iif(runtime_sized, 'unbounded', descriptor_count) AS count, block_size AS bytes, iif(accessed, NULL, 'unused') AS note
		FROM bindings WHERE module_id = :module ORDER BY 1, 2`},
	{"Push constants", `SELECT name, type_name AS type, byte_offset AS "offset", size, iif(accessed, NULL, 'unused') AS note
		FROM push_constants WHERE module_id = :module`},
	{"Members of blocks", `SELECT coalesce(b.type_name, b.name, '%' || variable_id) AS block, member_path AS member, type, absolute_offset AS "offset", m.size,
		nullif(padded_size - m.size, 0) AS padding, array_stride AS stride, iif(m.accessed, NULL, 'unused') AS note
		FROM block_members m LEFT JOIN (SELECT variable_id, name, type_name FROM bindings WHERE module_id = :module
			UNION ALL SELECT variable_id, name, type_name FROM push_constants WHERE module_id = :module) b USING (variable_id)
		WHERE module_id = :module ORDER BY variable_id, ordinal`},
	{"Inputs and outputs", `SELECT entry_point AS "entry point", direction, location, builtin AS "built-in", coalesce(member_path, name) AS name, type,
		interpolation, iif(accessed, NULL, 'unused') AS note FROM interface_variables JOIN entry_points USING (module_id, entry_id)
		WHERE module_id = :module AND coalesce(location, builtin) NOTNULL ORDER BY entry_id, direction, builtin, location`},
	{"Descriptor heaps", `SELECT heap, heap_index AS "index", type, descriptor_type AS descriptor, block_size AS bytes FROM heap_resources WHERE module_id = :module`},
	{"Ray tracing", `SELECT storage_class AS class, name, coalesce(type_name, type) AS type, size, location FROM ray_variables WHERE module_id = :module`},
	{"Specialization constants", `SELECT spec_id AS id, name, type, coalesce(value, bits) AS "default" FROM spec_constants WHERE module_id = :module ORDER BY 1`},
	{"Extensions", `SELECT extension FROM extensions WHERE module_id = :module`},
}

// ownRelations reads spvdb's relations, even where the user has taken their names.
type ownRelations struct{ queries.Database }

func (db ownRelations) Query(ctx context.Context, statement string, args []sql.NamedArg, read func(*sql.Rows) error) error {
	return db.Database.Query(store.WithQueryMode(ctx, store.QueryMode{BuiltIn: true}), statement, args, read)
}

func (v *visit) layoutOf(s *shader, u *analysis.Unit) (sections []*table, err error) {
	const mostRows = 2000
	module := map[string]string{"module": strconv.FormatInt(s.ModuleID, 10)}
	for _, section := range layoutSections {
		result := &tables{limit: mostRows}
		if err := (queries.Query{SQL: section.query}).Run(v.ctx, ownRelations{v.db}, module, result); err != nil {
			return nil, err
		}
		if result.count > mostRows {
			v.notify(section.title + ": only the first 2,000 are shown, and spvdb show lists them all")
		}
		if result.count > 0 {
			result.All[0].Title = section.title
			sections = append(sections, result.All[0].withoutEmptyColumns())
		}
	}
	costs, err := v.costsOf(s, u)
	return append(sections, costs), err
}

func (t *table) withoutEmptyColumns() *table {
	for i, c := range slices.Backward(t.Columns) {
		if c.isKnown {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for row := range t.Rows {
			t.Rows[row] = slices.Delete(t.Rows[row], i, i+1)
		}
	}
	return t
}

// costsOf leaves out the measured metrics that have no figure.
func (v *visit) costsOf(s *shader, u *analysis.Unit) (*table, error) {
	all := metric.Set(metric.All)
	module := all.OfUnit(u)
	err := all.AddMeasured(v.db, map[int64]metric.Module{s.ModuleID: module})
	costs := &table{Title: "Costs", Columns: []column{{Name: "metric"}}}
	for _, e := range module.Entries {
		costs.Columns = append(costs.Columns, column{Name: e.Name + " (" + e.Stage + ")"})
	}
	costs.Columns = append(costs.Columns, column{Name: "measured on"})
	for i, m := range metric.All {
		row, isMeasured := []driver.Value{m.Name}, false
		var basis driver.Value
		for _, e := range module.Entries {
			var figure driver.Value = "unknown"
			if value := e.Values[i]; value.Known {
				figure, isMeasured = value.V, true
				if value.Basis != "" {
					basis = value.Basis
				}
			}
			row = append(row, figure)
		}
		if isMeasured || !m.IsMeasured() {
			costs.add(append(row, basis))
		}
	}
	return costs.withoutEmptyColumns(), err
}
