package store_test

import (
	"context"
	"database/sql/driver"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/queries"
)

const endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `

func runWithin(ctx context.Context, limits store.Limits, db *store.Reader, sql string, to render.Writer) error {
	return limits.Run(ctx, to, func(ctx context.Context, to render.Writer) error {
		return queries.Query{SQL: sql}.Run(ctx, db, nil, to)
	})
}

func TestLimitsStopAQueryAndLeaveTheReaderUsable(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute()).Open()
	patient, hasty := store.Limits{Time: time.Hour, Rows: 3}, store.Limits{Time: 50 * time.Millisecond, Rows: 3}
	for sql, want := range map[string]struct {
		limits store.Limits
		err    error
		rows   dbtest.Lines
	}{
		endless + `SELECT count(*) FROM n`:                     {hasty, store.ErrTooSlow, nil},
		endless + `SELECT count(*) FROM n, operands`:           {hasty, store.ErrTooSlow, nil},
		endless + `SELECT i FROM n`:                            {patient, store.ErrTooManyRows, dbtest.Lines{"1", "2", "3"}},
		endless + `SELECT i FROM n LIMIT 3`:                    {patient, nil, dbtest.Lines{"1", "2", "3"}},
		`VALUES (1), (2); VALUES (3), (4)`:                     {patient, store.ErrTooManyRows, dbtest.Lines{"1", "2", "3"}},
		`SELECT zeroblob(40000000) AS a, zeroblob(40000000) b`: {patient, store.ErrTooLarge, nil},
	} {
		var rows, after dbtest.Lines
		require.ErrorIs(t, runWithin(t.Context(), want.limits, db, sql, &rows), want.err, sql)
		assert.Equal(t, want.rows, rows, sql)
		require.NoError(t, runWithin(t.Context(), patient, db, `SELECT count(*) > 0 FROM operands`, &after), sql)
		assert.Equal(t, dbtest.Lines{"1"}, after, sql)
	}
}

// cancelling cancels once SQLite has had time to look for the next row.
type cancelling struct {
	dbtest.Lines
	cancel func()
}

func (c *cancelling) Row(values []driver.Value) error {
	time.AfterFunc(20*time.Millisecond, c.cancel)
	return c.Lines.Row(values)
}

func TestAQueryCanBeStoppedBetweenTwoRows(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute()).Open()
	ctx, cancel := context.WithCancel(t.Context())
	sink := &cancelling{cancel: cancel}
	err := queries.Query{SQL: endless + `SELECT i FROM n WHERE i = 1`}.Run(ctx, db, nil, sink)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, dbtest.Lines{"1"}, sink.Lines)
}
