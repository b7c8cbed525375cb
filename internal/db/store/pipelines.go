package store

import (
	"database/sql/driver"
	"iter"
	"strings"

	"github.com/spvdb/spvdb/internal/db/pipelines"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// Pipelines yields the recorded pipelines, some at a time.
func (r *Reader) Pipelines(which pipelines.Selection) iter.Seq2[[]pipelines.Recorded, error] {
	return pipelines.Pages(r.conn, r.options.Build, which)
}

// DeclareStages makes stage_groups know more pipelines, on this connection alone. Each row is
// a number for the pipeline, and then a label, root, path, module and entry point.
func (r *Reader) DeclareStages(rows iter.Seq[[]driver.Value]) error {
	const table, width = "_declared_stages", 6
	const view = "_declared_groups"
	twin := func(kind, name, as string) error {
		stored, err := sqlite.Get[string](r.conn, `SELECT sql FROM main.sqlite_schema WHERE name = ?`, name)
		if err != nil {
			return err
		}
		return r.conn.ExecAll(
			"DROP "+kind+" IF EXISTS temp."+as,
			"CREATE TEMP "+kind+" "+as+strings.TrimPrefix(stored, "CREATE "+kind+" "+name))
	}
	err := r.conn.Unguarded(func() error {
		if err := twin("TABLE", table, table); err != nil {
			return err
		}
		if err := sqlite.Fill(r.conn, table, width, rows); err != nil {
			return err
		}
		return twin("VIEW", r.layout.Name("stage_groups"), view) // a stored view cannot see what is TEMP
	})
	if err != nil {
		return err
	}
	r.names.standIns = map[string]string{"stage_groups": view}
	return r.arrange()
}
