package load

import (
	"context"
	"database/sql/driver"
	"fmt"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// refreshCopies brings the stored copies of decoded relations in step with the modules.
func (w *Writer) refreshCopies(ctx context.Context) error {
	relations, err := w.layout.Copies(w.conn)
	if err != nil {
		return err
	}
	for _, r := range relations {
		if err := w.refreshCopy(ctx, r); err != nil {
			return fmt.Errorf("storing %s: %w", r.Name, err)
		}
	}
	return nil
}

func (w *Writer) refreshCopy(ctx context.Context, r *relation.Relation) error {
	modules := "SELECT module_id FROM " + w.layout.Modules()
	done := "SELECT module_id FROM " + catalog.CopiedModules + " WHERE relation = '" + r.Name + "'"
	gone := "module_id IN (" + done + " EXCEPT " + modules + ")"
	err := w.conn.ExecAll("DELETE FROM "+r.Name+" WHERE "+gone, "DELETE FROM "+catalog.CopiedModules+" WHERE relation = '"+r.Name+"' AND "+gone)
	if err != nil {
		return err
	}
	missing, err := sqlite.List[int64](w.conn, modules+" EXCEPT "+done+" ORDER BY 1")
	if err != nil || len(missing) == 0 {
		return err
	}
	var inserters sqlite.Inserters
	defer inserters.Close()
	rows, err := inserters.New(w.conn, r.Name, len(r.AllColumns()))
	if err != nil {
		return err
	}
	records, err := inserters.New(w.conn, catalog.CopiedModules, 3)
	if err != nil {
		return err
	}
	failures := 0
	decoding := scan.Scan[int64, sqlite.Block]{Jobs: w.options.Jobs, Release: true, Work: func(u *analysis.Unit) (sqlite.Block, error) { return presentedRows(r, u) }}
	for module, err := range decoding.All(ctx, content.NewShelf(w.conn.Values, content.Table).Of(missing)) {
		if err != nil {
			return err
		}
		var failure driver.Value
		if module.Err != nil {
			failure, failures = module.Err.Error(), failures+1
		} else if err := rows.AddRows(module.Key, module.Value); err != nil {
			return err
		}
		if err := records.Add(r.Name, module.Key, failure); err != nil {
			return err
		}
	}
	if failures > 0 {
		w.options.Notify(fmt.Sprintf("%s lacks the rows of %s; %s says why", r.Name, render.Count(failures, "module"), catalog.CopiedModules))
	}
	return inserters.Flush()
}

// presentedRows returns a module's rows as SQL shows them, each after a place for the module's id.
func presentedRows(r *relation.Relation, u *analysis.Unit) (block sqlite.Block, err error) {
	rows, err := r.Rows(u)
	for row := 0; err == nil && row < rows.Len; row++ {
		block.Append(nil)
		for i := range r.Columns {
			block.Append(r.Columns[i].Present(rows.At(row, i)).Value())
		}
	}
	return block, err
}
