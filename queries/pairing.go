package queries

import (
	"context"
	"database/sql"

	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/db/store"
)

const nothingPaired = "no stages could be paired, so this query compared none: " +
	"they pair by recorded pipeline, by a [[pipeline]] of the policy, or by folder and file stem, as sky.vert.spv and sky.frag.spv"

// Caveat says why the query's result on this database must not be taken as clean, or returns "".
// That is so of a query over stage_groups when no shader has a partner, and of one over GPU figures that are not all there.
func (q Query) Caveat(ctx context.Context, db Database) (caveat string, err error) {
	if q.readsFigures() {
		if caveat, err := unmeasuredCaveat(ctx, db); caveat != "" || err != nil {
			return caveat, err
		}
	}
	if !sqltext.Mentions(q.SQL, "stage_groups") {
		return "", nil
	}
	anyPair := `SELECT 1 FROM stage_groups GROUP BY group_key HAVING count(DISTINCT stage) > 1 LIMIT 1`
	if sqltext.Mentions(q.SQL, "side") {
		anyPair = `SELECT 1 FROM stage_groups WHERE side = 'producer' LIMIT 1`
	}
	err = db.Query(store.WithQueryMode(ctx, store.QueryMode{BuiltIn: true}), anyPair, nil, func(rows *sql.Rows) error {
		if !rows.Next() {
			caveat = nothingPaired
		}
		return nil
	})
	return caveat, err
}
