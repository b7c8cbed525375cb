// Package dbtest makes and reads databases for tests.
package dbtest

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/queries"
	"github.com/spvdb/spvdb/schema"
)

// DB is a database file. Each read opens it afresh.
type DB struct {
	t    testing.TB
	Path string
}

// At returns the database at a path.
func At(t testing.TB, path string) DB { return DB{t, path} }

// New names a database in a folder of its own.
func New(t testing.TB) DB { return At(t, filepath.Join(t.TempDir(), "spv.db")) }

// Of ingests files under the root "shaders".
func Of(t testing.TB, files spvtest.Files) DB {
	t.Helper()
	db := New(t)
	db.Ingest(ingest.Options{}, files.Write(t, db.Beside("shaders")))
	return db
}

// OfModule ingests one module, which must be readable.
func OfModule(t testing.TB, module []byte) DB {
	t.Helper()
	db := Of(t, spvtest.Files{"a.spv": module})
	require.Empty(t, db.Rows(`SELECT error FROM files WHERE error IS NOT NULL`))
	return db
}

// OfFolder ingests a folder.
func OfFolder(t testing.TB, dir string, lean bool) DB {
	t.Helper()
	db := New(t)
	db.Ingest(ingest.Options{Lean: &lean}, dir)
	return db
}

// Beside returns a path in the database's folder.
func (db DB) Beside(name string) string { return filepath.Join(filepath.Dir(db.Path), name) }

// Ingest runs an ingest, which must succeed.
func (db DB) Ingest(options ingest.Options, paths ...string) ingest.Summary {
	db.t.Helper()
	summary, err := ingest.Run(db.t.Context(), db.Path, paths, options)
	require.NoError(db.t, err)
	return summary
}

// Open opens the database until the test ends.
func (db DB) Open() *store.Reader {
	db.t.Helper()
	reader, err := store.OpenReader(db.t.Context(), db.Path, tables.Catalog, store.ReadOptions{})
	require.NoError(db.t, err)
	db.t.Cleanup(func() { _ = reader.Close() })
	return reader
}

// Lines collects rows, with "|" between the cells.
type Lines []string

// Begin implements [queries.Sink].
func (l *Lines) Begin([]string) error { return nil }

// End implements [queries.Sink].
func (l *Lines) End() error { return nil }

// Row implements [queries.Sink].
func (l *Lines) Row(values []driver.Value) error {
	cells := make([]string, len(values))
	for i, value := range values {
		if cells[i] = render.Text(value); value == nil {
			cells[i] = "NULL"
		}
	}
	*l = append(*l, strings.Join(cells, "|"))
	return nil
}

// Try runs SQL or a library query. Arguments are key=value.
func (db DB) Try(writable bool, text string, pairs ...string) (rows []string, err error) {
	q := queries.Parse("", text)
	if strings.HasPrefix(text, "@") {
		q, err = queries.Named(text)
		require.NoError(db.t, err)
	}
	arguments, err := queries.ParseArguments(pairs)
	require.NoError(db.t, err)
	open, err := schema.Open(db.t.Context(), db.Path, schema.OpenOptions{Writable: writable})
	if err != nil {
		return nil, err
	}
	defer open.Close()
	err = q.Run(db.t.Context(), open, arguments, (*Lines)(&rows))
	return rows, err
}

// Rows is [DB.Try] for a read that must succeed.
func (db DB) Rows(text string, pairs ...string) []string {
	db.t.Helper()
	rows, err := db.Try(false, text, pairs...)
	require.NoError(db.t, err, text)
	return rows
}

// Change runs SQL that writes.
func (db DB) Change(text string) {
	db.t.Helper()
	_, err := db.Try(true, text)
	require.NoError(db.t, err, text)
}

// Expect checks a query's rows, in order.
func (db DB) Expect(text string, rows ...string) {
	db.t.Helper()
	require.Equal(db.t, rows, db.Rows(text), text)
}

// Dump returns the rows about shaders, sorted, with each module_id as its SHA-256. quote shows
// each value's type too.
func (db DB) Dump() []string {
	db.t.Helper()
	var statements []string
	for _, r := range schema.Relations() {
		columns := []string{"'" + r.Name + "'"}
		for _, c := range r.Columns {
			if c.Name == "module_id" {
				columns = append(columns, "(SELECT sha256 FROM modules m WHERE m.module_id = t.module_id)")
			} else {
				columns = append(columns, "quote(t."+c.Name+")")
			}
		}
		if slices.ContainsFunc(r.Columns, func(c schema.Column) bool { return c.Name == "module_id" }) {
			statements = append(statements, "SELECT "+strings.Join(columns, ", ")+" FROM "+r.Name+" t")
		}
	}
	reader := db.Open()
	defer reader.Close()
	var rows []string
	all := queries.Query{SQL: strings.Join(statements, ";")}
	require.NoError(db.t, all.Run(db.t.Context(), builtIn{reader}, nil, (*Lines)(&rows)))
	slices.Sort(rows)
	return rows
}

// builtIn reads spvdb's relations, even where the user has taken their names.
type builtIn struct{ *store.Reader }

func (db builtIn) Query(ctx context.Context, statement string, args []sql.NamedArg, read func(*sql.Rows) error) error {
	return db.Reader.Query(store.WithQueryMode(ctx, store.QueryMode{BuiltIn: true}), statement, args, read)
}

// Same checks that two long lists are equal, and shows a few rows that are in one alone.
func Same(t testing.TB, want, got []string) {
	t.Helper()
	surplus := map[string]int{}
	for _, row := range got {
		surplus[row]++
	}
	for _, row := range want {
		surplus[row]--
	}
	var differences []string
	for row, n := range surplus {
		if n > 0 {
			differences = append(differences, row+" is unexpected")
		} else if n < 0 {
			differences = append(differences, row+" is missing")
		}
	}
	if slices.Sort(differences); differences != nil {
		const shown = 20
		t.Fatalf("%d rows differ:\n%s", len(differences), strings.Join(differences[:min(len(differences), shown)], "\n"))
	}
}
