package store

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/render"
)

// Limits bound a user's query, with all of its statements together.
type Limits struct {
	Time time.Duration
	Rows int
}

// mostResultBytes keeps a few rows of huge values from taking the memory that the cap on rows saves.
const mostResultBytes = 64 << 20

// The ways in which [Limits.Run] stops a query.
var (
	ErrTooSlow     = errors.New("the query was stopped")
	ErrTooManyRows = errors.New("the result is too long")
	ErrTooLarge    = errors.New("the result is too large")
)

// Run holds a query to the limits. The query must use the context and the writer that it is given.
// A result that is cut short is always an error, and is never ended.
func (l Limits) Run(ctx context.Context, to render.Writer, query func(context.Context, render.Writer) error) error {
	tooSlow := fmt.Errorf("%w after %v", ErrTooSlow, l.Time)
	ctx, cancel := context.WithTimeoutCause(ctx, l.Time, tooSlow)
	defer cancel()
	err := query(ctx, &capped{Writer: to, mostRows: l.Rows})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

type capped struct {
	render.Writer
	mostRows    int
	rows, bytes int
}

func (c *capped) Row(values []driver.Value) error {
	if c.rows++; c.rows > c.mostRows {
		return fmt.Errorf("%w: it has more than %s", ErrTooManyRows, render.Count(c.mostRows, "row"))
	}
	for _, value := range values {
		switch v := value.(type) {
		case string:
			c.bytes += len(v)
		case []byte:
			c.bytes += len(v)
		}
	}
	if c.bytes > mostResultBytes {
		return fmt.Errorf("%w: it has more than %s", ErrTooLarge, humanize.IBytes(mostResultBytes))
	}
	return c.Writer.Row(values)
}
