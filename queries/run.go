// Package queries runs SQL on a spvdb database, and holds the library of named queries.
package queries

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/base/suggest"
	"github.com/spvdb/spvdb/internal/db/store"
)

// Database runs one statement. [github.com/spvdb/spvdb/schema.DB] is one.
type Database interface {
	Query(ctx context.Context, statement string, args []sql.NamedArg, read func(*sql.Rows) error) error
}

// Sink receives each result as it is computed.
type Sink interface {
	// Begin starts a result. A repeated column name has become name:1.
	Begin(columns []string) error
	// Row is given nil, int64, float64, string or []byte values, in a slice that is used again.
	Row(values []driver.Value) error
	End() error
}

// Run runs each statement of the query with these arguments, and streams the results to sink.
// A missing argument is an error, and so is one that the query has no use for.
func (q Query) Run(ctx context.Context, db Database, arguments map[string]string, sink Sink) error {
	statements := sqltext.Split(q.SQL)
	if len(statements) == 0 {
		return errors.New("no SQL to run")
	}
	args, err := q.bind(statements, arguments)
	if err != nil {
		return err
	}
	ctx = store.WithQueryMode(ctx, store.QueryMode{BuiltIn: q.isFromLibrary(), DatesAsText: true})
	if sink, err = q.withLabelsAsNeeded(ctx, db, sink); err != nil {
		return err
	}
	for _, statement := range statements {
		err := db.Query(ctx, statement.SQL, args, func(rows *sql.Rows) error { return stream(rows, sink) })
		if err != nil {
			return explain(ctx, db, statement.SQL, err)
		}
	}
	return nil
}

func (q Query) bind(statements []sqltext.Statement, arguments map[string]string) (args []sql.NamedArg, err error) {
	var names []string
	for _, statement := range statements {
		names = append(names, statement.Parameters...)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for _, given := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(names, given) {
			return nil, fmt.Errorf("the query has no parameter :%s%s", given, suggest.Hint(given, names))
		}
	}
	for _, name := range names {
		p := Parameter{Name: name, Required: true}
		if i := slices.IndexFunc(q.Parameters, func(p Parameter) bool { return p.Name == name }); i >= 0 {
			p = q.Parameters[i]
		}
		value, err := p.value(arguments)
		if err != nil {
			return nil, err
		}
		args = append(args, sql.Named(name, value))
	}
	return args, nil
}

func stream(rows *sql.Rows, sink Sink) error {
	columns, err := rows.Columns()
	if err != nil || len(columns) == 0 {
		return err
	}
	if err := sink.Begin(distinct(columns)); err != nil {
		return err
	}
	values, targets := make([]driver.Value, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = cell{&values[i]}
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if err := sink.Row(values); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return err // with no End, so that a cut-off result does not look whole
	}
	return sink.End()
}

type cell struct{ value *driver.Value }

// Scan implements [sql.Scanner].
func (c cell) Scan(value any) error {
	if t, ok := value.(time.Time); ok { // from a Database that is not spvdb's
		value = t.Format("2006-01-02 15:04:05.999999999")
	}
	*c.value = value
	return nil
}

func distinct(columns []string) []string {
	names := slices.Clone(columns)
	for i, name := range columns {
		for n := 1; slices.Contains(names[:i], names[i]); n++ {
			names[i] = fmt.Sprintf("%s:%d", name, n)
		}
	}
	return names
}
