package queries

import (
	"context"
	"database/sql"
	"slices"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/store"
)

func (q Query) readsFigures() bool {
	names := []string{figures.Costs.Name, figures.Stats.Name, figures.Failures.Name}
	return slices.ContainsFunc(names, func(name string) bool { return sqltext.Mentions(q.SQL, name) })
}

func unmeasuredCaveat(ctx context.Context, db Database) (caveat string, err error) {
	var count int
	err = db.Query(store.WithQueryMode(ctx, store.QueryMode{BuiltIn: true}), figures.CountUnmeasured, nil, func(rows *sql.Rows) error {
		rows.Next()
		return rows.Scan(&count)
	})
	if count > 0 {
		caveat = "the GPU figures leave out " + render.Count(count, "entry point") + " that spvdb measure has not compiled"
	}
	return caveat, err
}
