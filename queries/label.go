package queries

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
)

// alwaysLabelled are the library queries whose rows have a label even when one build is read.
var alwaysLabelled = []string{"hash", "set-layout"}

// withLabelsAsNeeded leaves out the label that leads a library query's rows, unless several builds are read.
func (q Query) withLabelsAsNeeded(ctx context.Context, db Database, sink Sink) (Sink, error) {
	if !q.isFromLibrary() || slices.Contains(alwaysLabelled, q.Name) {
		return sink, nil
	}
	err := db.Query(ctx, `SELECT 1 FROM builds LIMIT 1 OFFSET 1`, nil, func(second *sql.Rows) error {
		if !second.Next() {
			sink = &unlabelled{Sink: sink}
		}
		return nil
	})
	return sink, err
}

type unlabelled struct {
	Sink
	first int // column to keep
}

func (u *unlabelled) Begin(columns []string) error {
	if columns[0] == "label" {
		u.first = 1
	}
	return u.Sink.Begin(columns[u.first:])
}

func (u *unlabelled) Row(values []driver.Value) error { return u.Sink.Row(values[u.first:]) }
