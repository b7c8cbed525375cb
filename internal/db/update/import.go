package update

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/spvdb/spvdb/internal/db/relation"
)

// Import stores rows as a table of the user's, all or nothing. Of the options, it uses Wait and Events.
func Import(ctx context.Context, database string, table *relation.Relation, rows [][]driver.Value, replace bool, options Options) error {
	w, err := Options{Wait: options.Wait, Events: options.Events}.open(ctx, database, false)
	if err != nil {
		return err
	}
	return errors.Join(w.AddUserTable(table, rows, replace), w.Close())
}
