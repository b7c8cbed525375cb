package catalog

import (
	"cmp"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// Layout is how one database holds the catalog's relations.
type Layout struct {
	*Catalog
	Lean bool

	displaced Displacements // in the file
}

// ReadLayout returns the layout of a database that is up to date.
func (c *Catalog) ReadLayout(conn *sqlite.Conn, lean bool) (*Layout, error) {
	rows, err := sqlite.List[struct{ Relation, Name string }](conn, `SELECT relation, name FROM main._derived WHERE relation <> name`)
	l := &Layout{Catalog: c, Lean: lean, displaced: Displacements{}}
	for _, row := range rows {
		l.displaced[row.Relation] = row.Name
	}
	return l, err
}

// CreateDerived makes every derived object of a database that has none, fills the static tables and
// stamps the versions. It leaves out the scattered indexes. It also says which names the user has taken.
func (c *Catalog) CreateDerived(conn *sqlite.Conn, lean bool, notify func(string)) (*Layout, error) {
	objects, err := Objects(conn)
	if err != nil {
		return nil, err
	}
	l := c.planLayout(objects, lean, notify)
	files, err := filesView(conn)
	if err != nil {
		return nil, err
	}
	derivations := slices.Concat([]derivation{files}, lookupTables, pipelineTables)
	for _, r := range c.Relations {
		derivations = append(derivations, l.derivationsOf(r)...)
	}
	if err := derive(conn, derivations); err != nil {
		return nil, err
	}
	if err := l.fillStatic(conn); err != nil {
		return nil, err
	}
	if err := conn.ExecAll(append(l.statistics(), fmt.Sprint("PRAGMA user_version = ", c.FormatVersion))...); err != nil {
		return nil, err
	}
	return l, conn.Exec(`UPDATE meta SET format_version = ?, grammar_version = ?, lean = ?`, int64(c.FormatVersion), c.GrammarVersion, lean)
}

func (c *Catalog) planLayout(others []Object, lean bool, notify func(string)) *Layout {
	taken := Names{}
	for _, object := range others {
		if object.Type != "trigger" && object.Name != metaTable { // triggers have names of their own
			taken.Add(object.Name)
		}
	}
	l := &Layout{Catalog: c, Lean: lean, displaced: Displacements{}}
	for _, r := range c.Relations {
		if name := taken.Free(r.Name); name != r.Name {
			l.displaced[r.Name] = name
			notify(l.displaced.Notice(r.Name))
		}
	}
	return l
}

// CreateScattered makes the indexes that [Catalog.CreateDerived] left for the end, if they are missing.
func (l *Layout) CreateScattered(conn *sqlite.Conn) error {
	var derivations []derivation
	for _, r := range l.Stored() {
		derivations = append(derivations, l.indexes(r, true)...)
	}
	return derive(conn, derivations)
}

// Stored returns the relations whose rows are derived into the file.
func (l *Layout) Stored() []*relation.Relation {
	return slices.DeleteFunc(slices.Clone(l.Relations), func(r *relation.Relation) bool { return !r.Stored(l.Lean) })
}

// Name returns what a stored relation is called in the file.
func (l *Layout) Name(relation string) string { return cmp.Or(l.displaced[relation], relation) }

// Modules returns the table that lists the modules.
func (l *Layout) Modules() string { return l.Name("modules") }

// Table returns where a relation's rows are stored. Most are plain tables, since SQLite
// cannot flatten a view that joins into the right side of a LEFT JOIN.
func (l *Layout) Table(r *relation.Relation) string {
	if r.Packed || r.Storage == relation.Spanning {
		return r.BaseName()
	}
	return l.Name(r.Name)
}

// StoredColumns returns the columns of [Layout.Table].
func StoredColumns(r *relation.Relation) []relation.Column {
	return slices.DeleteFunc(slices.Clone(r.AllColumns()), func(c relation.Column) bool { return c.SQL != "" })
}

// Declarations returns the columns as CREATE TABLE takes them.
func Declarations(columns []relation.Column) string {
	declared := make([]string, len(columns))
	for i, c := range columns {
		declared[i] = declaration(c)
	}
	return strings.Join(declared, ", ")
}

// QuotedDeclarations is [Declarations] for columns that may have any name.
func QuotedDeclarations(columns []relation.Column) string {
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].Name = sqlite.Quote(columns[i].Name)
	}
	return Declarations(columns)
}

func declaration(c relation.Column) string {
	switch c.Type {
	case relation.Real:
		return c.Name + " REAL"
	case relation.Integer, relation.Boolean:
		return c.Name + " INTEGER"
	case relation.Name, relation.Opcode:
		return c.Name + " TEXT COLLATE NOCASE"
	case relation.String, relation.Array:
		return c.Name + " TEXT"
	}
	return c.Name // with no affinity, 1.0 stays real and decimal text stays text
}

// metaTable is the one relation that is a base table itself.
const metaTable = "meta"

func (l *Layout) derivationsOf(r *relation.Relation) []derivation {
	switch {
	case r.Storage == relation.Builtin && r.Name != metaTable:
		return []derivation{l.baseView(r)}
	case r.Storage == relation.Spanning:
		return slices.Concat([]derivation{spanningTable(r), l.baseView(r)}, l.indexes(r, false))
	case !r.Stored(l.Lean):
		return nil
	}
	table := derivation{name: l.Table(r), create: l.createTable(r), relation: r.Name}
	if !r.Packed {
		return append([]derivation{table}, l.indexes(r, false)...)
	}
	table.relation = ""
	return append([]derivation{table, l.unpackingView(r)}, l.indexes(r, false)...)
}

// baseView shows the base table t, whose name is the relation's after an underscore, or else its From.
func (l *Layout) baseView(r *relation.Relation) derivation {
	values := make([]string, len(r.Columns))
	for i, c := range r.Columns {
		values[i] = cmp.Or(c.SQL, "t."+c.Name)
	}
	return l.view(r, values, cmp.Or(r.From, r.BaseName())+" t")
}

func (l *Layout) view(r *relation.Relation, values []string, from string) derivation {
	for i, c := range r.AllColumns() {
		values[i] += " AS " + c.Name
	}
	name := l.Name(r.Name)
	query := l.displaced.Apply("SELECT " + strings.Join(values, ", ") + " FROM " + from)
	return derivation{name: name, create: "CREATE VIEW " + name + " AS " + query, relation: r.Name}
}

func (l *Layout) createTable(r *relation.Relation) string {
	columns := StoredColumns(r)
	for i := range columns {
		if columns[i].Type == relation.Opcode {
			columns[i].Type = relation.Integer
		}
	}
	create := "CREATE TABLE " + l.Table(r) + " (" + Declarations(columns)
	switch {
	case !r.PerModule():
		return create + ")"
	case len(r.Key) == 0:
		return create + ", PRIMARY KEY (module_id))"
	}
	return create + ", PRIMARY KEY (module_id, " + strings.Join(r.Key, ", ") + ")) WITHOUT ROWID"
}

func spanningTable(r *relation.Relation) derivation {
	definition := "(" + Declarations(r.Fields) + ", PRIMARY KEY (" + strings.Join(r.Key, ", ") + "))"
	if len(r.Key) > 1 {
		definition += " WITHOUT ROWID"
	}
	return table(r.BaseName(), definition)
}

func indexName(r *relation.Relation, index relation.Index) string {
	return "_" + r.Name + "_by_" + strings.Join(index.Columns, "_")
}

func (l *Layout) indexes(r *relation.Relation, scattered bool) (derivations []derivation) {
	for _, index := range r.Indexes {
		if index.Scattered == scattered {
			name := indexName(r, index)
			create := fmt.Sprintf("CREATE INDEX IF NOT EXISTS %s ON %s (%s)", name, l.Table(r), strings.Join(index.Columns, ", "))
			derivations = append(derivations, derivation{name: name, create: create})
		}
	}
	return derivations
}

func (l *Layout) fillStatic(conn *sqlite.Conn) error {
	for _, r := range l.Relations {
		if r.Storage != relation.Static {
			continue
		}
		rows, cells := r.StaticRows(), make([]driver.Value, len(r.Columns))
		err := sqlite.Fill(conn, l.Table(r), len(cells), func(yield func([]driver.Value) bool) {
			for row := range rows.Len {
				for column := range cells {
					cells[column] = rows.Cell(row, column)
				}
				if !yield(cells) {
					return
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return fillLookups(conn)
}
