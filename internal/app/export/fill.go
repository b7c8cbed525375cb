package export

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// fill adds every row to the tables.
func fill(ctx context.Context, db *store.Reader, tables []*table, progress func(done, total int)) error {
	var derived []*table
	for _, t := range tables {
		if t.relation.PerModule() {
			derived = append(derived, t)
		} else if err := copyStored(db, t); err != nil {
			return err
		}
	}
	if len(derived) == 0 {
		return nil
	}
	return deriveAll(ctx, db, derived, progress)
}

// copyStored copies a relation that is not derived from modules.
func copyStored(db *store.Reader, t *table) error {
	var selected []string
	for _, c := range t.relation.Columns {
		if c.Name == relation.ModuleID.Name {
			selected = append(selected, "(SELECT sha256 FROM modules m WHERE m.module_id = t.module_id)")
		} else {
			selected = append(selected, "t."+c.Name)
		}
	}
	values := make([]driver.Value, len(selected))
	targets := make([]any, len(selected))
	for i := range targets {
		targets[i] = (*any)(&values[i])
	}
	row := make([]relation.Cell, len(selected))
	query := fmt.Sprintf("SELECT %s FROM %s t", strings.Join(selected, ", "), t.relation.Name)
	return db.Each(query, func(rows *sql.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range values {
			row[i] = relation.CellOf(value)
		}
		return t.addRow(row)
	})
}

// deriveAll decodes each module once for every table, which is quicker than reading stored rows.
func deriveAll(ctx context.Context, db *store.Reader, tables []*table, progress func(done, total int)) error {
	var total int
	if err := db.SQL().GetContext(ctx, &total, `SELECT count(*) FROM modules`); err != nil {
		return err
	}
	work := func(u *analysis.Unit) (recordedModule, error) { return record(u, tables) }
	done := 0
	for module, err := range (scan.Scan[int64, recordedModule]{Work: work, Release: true}).All(ctx, db.Modules()) {
		if err != nil {
			return err
		}
		if module.Err != nil {
			return fmt.Errorf("module %d: %w", module.Key, module.Err)
		}
		if err := module.Value.addTo(tables); err != nil {
			return err
		}
		done++
		progress(done, total)
	}
	return nil
}
