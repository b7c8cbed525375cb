package store

import (
	"context"
	"database/sql"
	"errors"

	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// ErrReadOnly is the answer to SQL that would change something.
var ErrReadOnly = errors.New("this statement is not allowed: the database is open read-only (--write lets SQL change it)")

// QueryMode is how a statement is to be taken. It travels in the context, which carries it through
// the public interface of package queries and whatever wraps that.
type QueryMode struct {
	// BuiltIn SQL means spvdb's relations, even where the user has taken their names.
	BuiltIn bool
	// DatesAsText keeps the driver from parsing the text in columns that are declared as dates.
	DatesAsText bool
}

type queryModeKey struct{}

// WithQueryMode returns a context under which [Reader.Query] takes statements in this mode.
func WithQueryMode(ctx context.Context, mode QueryMode) context.Context {
	return context.WithValue(ctx, queryModeKey{}, mode)
}

// Query runs one statement from a user and hands its rows to read. It stops as soon as ctx ends.
func (r *Reader) Query(ctx context.Context, statement string, args []sql.NamedArg, read func(*sql.Rows) error) error {
	statement, err := r.prepare(ctx, statement)
	if err != nil {
		return err
	}
	err = r.source.During(ctx, func() error { return r.run(ctx, statement, args, read) })
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case !r.options.Writable && sqlite.IsReadOnly(err):
		return ErrReadOnly
	case sqlite.IsMistake(err):
		return err
	}
	return r.conn.Explain(err)
}

func (r *Reader) prepare(ctx context.Context, statement string) (string, error) {
	if err := r.arrange(); err != nil {
		return "", err
	}
	if r.options.Writable && sqltext.HasVerb(statement, "DROP", "ALTER") {
		// It must find the user's views themselves, and not their twins.
		if err := r.names.dropTwins(r.conn); err != nil {
			return "", err
		}
	}
	mode, _ := ctx.Value(queryModeKey{}).(QueryMode)
	if mode.BuiltIn {
		return r.names.displaced.Apply(statement), nil
	}
	r.names.advise(statement, r.options.Notify)
	if mode.DatesAsText && r.names.mayHaveDates {
		return r.conn.WithDatesAsText(statement), nil
	}
	return statement, nil
}

func (r *Reader) run(ctx context.Context, statement string, args []sql.NamedArg, read func(*sql.Rows) error) error {
	named := make([]any, len(args))
	for i, arg := range args {
		named[i] = arg
	}
	defer r.conn.InterruptWhenDone(ctx)()
	rows, err := r.conn.SQL.QueryContext(ctx, statement, named...)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := read(rows); err != nil {
		return err
	}
	return rows.Err()
}

// OwnSQL runs spvdb's own queries, in which a relation's name always means the relation.
type OwnSQL struct{ r *Reader }

// SQL is for spvdb's own queries.
func (r *Reader) SQL() OwnSQL { return OwnSQL{r} }

// GetContext scans the first row into dest, as sqlx does.
func (o OwnSQL) GetContext(ctx context.Context, dest any, query string, args ...any) error {
	return o.r.conn.SQL.GetContext(ctx, dest, o.r.names.displaced.Apply(query), args...)
}

// SelectContext scans every row into the slice dest, as sqlx does.
func (o OwnSQL) SelectContext(ctx context.Context, dest any, query string, args ...any) error {
	return o.r.conn.SQL.SelectContext(ctx, dest, o.r.names.displaced.Apply(query), args...)
}
