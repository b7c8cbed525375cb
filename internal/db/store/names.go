package store

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/db/virtual"
)

// namespace is what each name means on one connection. TEMP objects put the decoded and supplied
// relations beside the stored ones, and give each of the user's views a twin, since a stored view
// cannot see what is TEMP. The table temp._made lists them, and rolls back along with them.
type namespace struct {
	arranged     schemaVersions
	displaced    catalog.Displacements
	supplied     []string
	standIns     map[string]string // TEMP views that relations show in place of what is stored
	build        narrowing
	onlyFor      string // as in ReadOptions, in lower case
	advised      map[string]bool
	mayHaveDates bool // the user has tables, whose columns may be declared as dates
}

type schemaVersions struct{ main, temp int }

func readVersions(conn *sqlite.Conn) (v schemaVersions, err error) {
	if v.main, err = sqlite.Get[int](conn, "PRAGMA main.schema_version"); err != nil {
		return v, err
	}
	v.temp, err = sqlite.Get[int](conn, "PRAGMA temp.schema_version")
	return v, err
}

// arrange makes the TEMP objects again if the schema has changed, here or in another process.
func (r *Reader) arrange() error {
	before, err := readVersions(r.conn)
	if err != nil || before == r.names.arranged {
		return err
	}
	s, err := r.catalog.Identify(r.conn)
	if err != nil {
		return err
	}
	if s.Empty || s.Outdated {
		return fmt.Errorf("%s has been rewritten by another version of spvdb; open it again", r.Path())
	}
	if r.layout, err = r.catalog.ReadLayout(r.conn, s.Lean); err != nil {
		return err
	}
	r.Lean = s.Lean
	r.source.Attach(r.conn, r.layout, r.names.build.modules())
	if err := r.conn.Unguarded(func() error { return r.names.remake(r.conn, r.layout) }); err != nil {
		return err
	}
	after, err := readVersions(r.conn)
	r.names.arranged = schemaVersions{before.main, after.temp}
	return err
}

// temporary is a TEMP object of spvdb's.
type temporary struct {
	Type, Name string
	twin       bool
	decodes    string // the relation, for a virtual table or a view of one
	create     string
}

func (n *namespace) remake(conn *sqlite.Conn, layout *catalog.Layout) error {
	err := conn.ExecAll(
		"CREATE TEMP TABLE IF NOT EXISTS _made (type, name, twin)",
		"PRAGMA legacy_alter_table = 1") // else a view of a decoded relation makes every rename fail
	if err != nil {
		return err
	}
	if err := dropMade(conn, "true"); err != nil {
		return err
	}
	stored, err := catalog.UnderivedTables(conn)
	if err != nil {
		return err
	}
	passing, err := sqlite.List[catalog.Object](conn, `SELECT type, name, sql FROM sqlite_temp_schema WHERE type IN ('table', 'view')`)
	if err != nil {
		return err
	}
	n.mayHaveDates = slices.ContainsFunc(slices.Concat(stored, passing), mayHaveDates)
	objects := slices.Concat(n.relations(layout, namesOf(stored, passing)), twins(stored, namesOf(passing)))
	if !slices.ContainsFunc(stored, func(o catalog.Object) bool { return o.Type == "view" }) { // which may read anything
		objects = slices.DeleteFunc(objects, n.isUnread)
	}
	return create(conn, objects)
}

// isUnread reports whether the SQL cannot reach a decoded relation, by its name or by looking at the schema.
func (n *namespace) isUnread(o temporary) bool {
	if n.onlyFor == "" || o.decodes == "" {
		return false
	}
	mentions := func(word string) bool { return strings.Contains(n.onlyFor, word) }
	return !mentions(o.decodes) && !mentions("pragma") && !mentions("sqlite_")
}

func mayHaveDates(o catalog.Object) bool {
	definition := strings.ToUpper(o.SQL)
	return strings.Contains(definition, "DATE") || strings.Contains(definition, "TIMESTAMP")
}

func namesOf(lists ...[]catalog.Object) catalog.Names {
	names := catalog.Names{}
	for _, object := range slices.Concat(lists...) {
		names.Add(object.Name)
	}
	return names
}

// relations decides what each relation goes by, and returns the objects that this takes.
func (n *namespace) relations(layout *catalog.Layout, taken catalog.Names) (objects []temporary) {
	n.displaced = catalog.Displacements{}
	for _, r := range layout.Relations {
		name := layout.Name(r.Name)
		source, condition := cmp.Or(n.standIns[r.Name], "main."+name), n.build.of(r)
		switch {
		case virtual.Serves(r, layout.Lean):
			name = taken.Free(r.Name)
			objects = append(objects, decoding(r, name, condition)...)
		case name != r.Name && !taken.Has(r.Name): // the user has since given the name up
			name = r.Name
			objects = append(objects, alias(name, source, condition))
		case condition != "" || n.standIns[r.Name] != "":
			objects = append(objects, alias(name, source, condition))
		}
		n.displaced[r.Name] = name
	}
	for _, supplied := range n.supplied {
		n.displaced[supplied] = taken.Free(supplied)
		objects = append(objects, alias(n.displaced[supplied], suppliedTable(supplied), ""))
	}
	maps.DeleteFunc(n.displaced, func(relation, name string) bool { return relation == name })
	return objects
}

// alias shows the rows t of a source that meet a condition, if there is one.
func alias(name, source, condition string) temporary {
	create := fmt.Sprintf("CREATE TEMP VIEW %s AS SELECT * FROM %s", sqlite.Quote(name), source)
	if condition != "" {
		create += " t WHERE " + condition
	}
	return temporary{Type: "view", Name: name, create: create}
}

func decoding(r *relation.Relation, name, condition string) []temporary {
	table := func(name string) temporary {
		return temporary{Type: "table", Name: name, decodes: r.Name, create: virtual.CreateStatement(r, name)}
	}
	if condition == "" {
		return []temporary{table(name)}
	}
	whole := table("_all_" + r.Name) // it may read stored rows, which are every build's
	narrowed := alias(name, whole.Name, condition)
	narrowed.decodes = r.Name
	return []temporary{whole, narrowed}
}

func twins(stored []catalog.Object, taken catalog.Names) (objects []temporary) {
	for _, o := range stored {
		if o.Type == "view" && !taken.Has(o.Name) {
			create := "CREATE TEMP VIEW" + strings.TrimPrefix(o.SQL, "CREATE VIEW")
			objects = append(objects, temporary{Type: o.Type, Name: o.Name, twin: true, create: create})
		}
	}
	return objects
}

func create(conn *sqlite.Conn, objects []temporary) error {
	for _, o := range objects {
		if err := conn.Exec(o.create); err != nil {
			return err
		}
		if err := conn.Exec("INSERT INTO temp._made VALUES (?, ?, ?)", o.Type, o.Name, o.twin); err != nil {
			return err
		}
	}
	return nil
}

func dropMade(conn *sqlite.Conn, condition string) error {
	made, err := sqlite.List[temporary](conn, "SELECT type, name FROM temp._made WHERE "+condition)
	if err != nil {
		return err
	}
	for _, o := range made {
		if err := conn.Exec("DROP " + o.Type + " IF EXISTS temp." + sqlite.Quote(o.Name)); err != nil {
			return err
		}
	}
	return conn.Exec("DELETE FROM temp._made WHERE " + condition)
}

// dropTwins lasts until the next statement, which finds the schema changed.
func (n *namespace) dropTwins(conn *sqlite.Conn) error { return dropMade(conn, "twin") }

// advise says, once for each, how to reach the relations whose names a user's statement finds taken.
func (n *namespace) advise(statement string, notify func(string)) {
	for _, relation := range n.displaced.In(statement) {
		if n.advised[relation] {
			continue
		}
		if n.advised == nil {
			n.advised = map[string]bool{}
		}
		n.advised[relation] = true
		notify(n.displaced.Notice(relation))
	}
}

func suppliedTable(name string) string { return "_supplied_" + name }

// Supply gives SQL a relation of these rows, on this connection alone and even if it is read-only.
// Of the definition it uses the name, the columns and the indexes.
func (r *Reader) Supply(definition *relation.Relation, rows iter.Seq[[]driver.Value]) error {
	table := suppliedTable(definition.Name)
	columns := definition.Columns
	err := r.conn.Unguarded(func() error {
		if err := r.conn.Exec("CREATE TEMP TABLE " + table + " (" + catalog.QuotedDeclarations(columns) + ")"); err != nil {
			return err
		}
		if err := sqlite.Fill(r.conn, table, len(columns), rows); err != nil {
			return err
		}
		for i, index := range definition.Indexes {
			if err := r.conn.Exec(fmt.Sprintf("CREATE INDEX %s_%d ON %[1]s (%[3]s)", table, i, strings.Join(index.Columns, ", "))); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	r.names.supplied = append(r.names.supplied, definition.Name)
	return r.arrange()
}
