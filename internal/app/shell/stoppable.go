package shell

import (
	"context"
	"database/sql"
	"slices"

	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/queries"
)

// stoppable makes a query do all of its work before its first row, the only part that the driver
// can interrupt.
type stoppable struct{ queries.Database }

func (db stoppable) Query(ctx context.Context, statement string, args []sql.NamedArg, read func(*sql.Rows) error) error {
	if slices.Contains([]string{"SELECT", "WITH", "VALUES"}, sqltext.Split(statement)[0].Verb) {
		started := false
		err := db.Database.Query(ctx, "WITH _result AS MATERIALIZED ("+statement+") SELECT * FROM _result", args, func(rows *sql.Rows) error {
			started = true
			return read(rows)
		})
		if started || ctx.Err() != nil {
			return err
		}
		// It is wrong, or not a query: as written, it gives the right error.
	}
	return db.Database.Query(ctx, statement, args, read)
}
