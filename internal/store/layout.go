package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/relation"
)

// baseTables hold what cannot be derived: the modules' bytes and where they were found.
// Paths on disk are blobs, because they need not be UTF-8.
var baseTables = []string{
	`CREATE TABLE meta (format_version INTEGER NOT NULL, grammar_version TEXT NOT NULL, lean INTEGER NOT NULL, complete INTEGER NOT NULL)`,
	`INSERT INTO meta VALUES (0, '', 0, 0)`,
	`CREATE TABLE _content (module_id INTEGER PRIMARY KEY AUTOINCREMENT, zstd BLOB NOT NULL)`,
	`CREATE TABLE _roots (root_id INTEGER PRIMARY KEY, label TEXT, root BLOB NOT NULL)`,
	`CREATE TABLE _scopes (root_id INTEGER, path BLOB, settings TEXT NOT NULL, unfinished INTEGER NOT NULL, PRIMARY KEY (root_id, path)) WITHOUT ROWID`,
	`CREATE TABLE _inputs (root_id INTEGER, path BLOB, input_id INTEGER NOT NULL, stamp INTEGER NOT NULL, digest INTEGER NOT NULL, PRIMARY KEY (root_id, path)) WITHOUT ROWID`,
	`CREATE TABLE _files (input_id INTEGER NOT NULL, label TEXT, root TEXT NOT NULL, path TEXT NOT NULL, container TEXT COLLATE NOCASE, module_id INTEGER, error TEXT)`,
	`CREATE INDEX _files_by_input ON _files (input_id)`,
	`CREATE INDEX _files_by_module ON _files (module_id)`,
	`CREATE INDEX _files_by_path ON _files (path)`,
}

// rtrim(path, replace(path, '/', ”)) strips everything after the last slash.
const filesView = `CREATE VIEW files AS
SELECT label, root, path, container, module_id, error, rtrim(rtrim(path, replace(path, '/', '')), '/') AS folder,
  substr(path, length(rtrim(path, replace(path, '/', ''))) + 1,
    instr(substr(path, length(rtrim(path, replace(path, '/', ''))) + 1) || '.', '.') - 1) AS stem
FROM _files`

// opcodeNames has a row for every opcode that the tables know or a module holds. Joining it, and
// exposing its bare column, is what lets a comparison of names use the indexes on numbers.
const opcodeNames = `CREATE TABLE _opcodes (number INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE NOT NULL UNIQUE)`

// opcodeWayIn is the relation through which an opcode leads to the modules that hold it.
const opcodeWayIn = "opcode_counts"

func declaration(c relation.Column) string {
	switch c.Type {
	case relation.Integer, relation.Boolean:
		return c.Name + " INTEGER"
	case relation.Name, relation.Opcode:
		return c.Name + " TEXT COLLATE NOCASE"
	case relation.String, relation.Array:
		return c.Name + " TEXT"
	}
	return c.Name // with no affinity, 1.0 stays real and decimal text stays text
}

func hasOpcodeNumbers(r *relation.Relation) bool {
	return slices.ContainsFunc(r.Columns, func(c relation.Column) bool { return c.Type == relation.Opcode })
}

// tableName returns where the rows are stored. Most relations are plain tables, since SQLite
// cannot flatten a view that joins into the right side of a LEFT JOIN.
func tableName(r *relation.Relation) string {
	if hasOpcodeNumbers(r) {
		return "_" + r.Name
	}
	return r.Name
}

func indexName(r *relation.Relation, index relation.Index) string {
	return "_" + r.Name + "_by_" + strings.Join(index.Columns, "_")
}

func createStatements(r *relation.Relation) []string {
	var columns []string
	for _, c := range r.AllColumns() {
		if c.Type == relation.Opcode {
			c.Type = relation.Integer
		}
		columns = append(columns, declaration(c))
	}
	options := ""
	switch {
	case r.PerModule() && len(r.Key) == 0:
		columns[0] += " PRIMARY KEY"
	case r.PerModule():
		columns, options = append(columns, "PRIMARY KEY (module_id, "+strings.Join(r.Key, ", ")+")"), " WITHOUT ROWID"
	}
	statements := []string{fmt.Sprintf("CREATE TABLE %s (%s)%s", tableName(r), strings.Join(columns, ", "), options)}
	for _, index := range r.Indexes {
		statement := fmt.Sprintf("CREATE INDEX %s ON %s (%s)", indexName(r, index), tableName(r), strings.Join(index.Columns, ", "))
		if index.Sparse {
			statement += " WHERE " + index.Columns[len(index.Columns)-1] + " IS NOT NULL"
		}
		statements = append(statements, statement)
	}
	if hasOpcodeNumbers(r) {
		statements = append(statements, namingView(r))
	}
	return statements
}

func namingView(r *relation.Relation) string {
	var columns []string
	for _, c := range r.AllColumns() {
		if c.Type == relation.Opcode {
			columns = append(columns, "o.name AS "+c.Name)
		} else {
			columns = append(columns, "t."+c.Name+" AS "+c.Name)
		}
	}
	join := ""
	if r.Name != opcodeWayIn {
		join = " JOIN _" + opcodeWayIn + " c ON c.module_id = t.module_id AND c.opcode = t.opcode"
	}
	return fmt.Sprintf("CREATE VIEW %s AS SELECT %s FROM %s t%s JOIN _opcodes o ON o.number = t.opcode",
		r.Name, strings.Join(columns, ", "), tableName(r), join)
}

// typicalModules is the size of corpus that the planner is told about.
const typicalModules = 100_000

// statistics describes a typical corpus to the query planner. ANALYZE would take a fifth of an
// ingest's time, and fixed figures give every database the same, tested plans.
func statistics(relations []*relation.Relation) []string {
	var rows []string
	add := func(table, index string, counts ...int) {
		rows = append(rows, fmt.Sprintf("('%s', nullif('%s', ''), '%s')", table, index, strings.Trim(fmt.Sprint(counts), "[]")))
	}
	for _, index := range []string{"_files_by_input", "_files_by_module", "_files_by_path"} {
		add("_files", index, typicalModules, 1)
	}
	add("_opcodes", "sqlite_autoindex__opcodes_1", 1000, 1)
	for _, r := range relations {
		if !r.PerModule() {
			continue
		}
		table, perModule := tableName(r), max(r.Typical, 1)
		if len(r.Key) == 0 {
			add(table, "", typicalModules)
		} else {
			counts := []int{typicalModules * perModule, perModule}
			for range r.Key[1:] {
				counts = append(counts, min(perModule, 4))
			}
			add(table, table, append(counts, 1)...)
		}
		for _, index := range r.Indexes {
			add(table, indexName(r, index), append([]int{typicalModules * perModule}, index.Matches...)...)
		}
	}
	return []string{
		"ANALYZE sqlite_schema", // makes sqlite_stat1, and on the second call reads it
		"DELETE FROM sqlite_stat1 WHERE tbl IN ('_files', '_opcodes')",
		"INSERT INTO sqlite_stat1 VALUES " + strings.Join(rows, ", "),
		"ANALYZE sqlite_schema",
	}
}

// ownNames returns every table, view and index that this mode derives.
func (c *Catalog) ownNames(lean bool) []string {
	names := []string{"files", "_opcodes"}
	for _, r := range c.Relations {
		if r.Stored(lean) {
			names = append(names, r.Name, tableName(r))
			for _, index := range r.Indexes {
				names = append(names, indexName(r, index))
			}
		}
	}
	return names
}

func (c *Catalog) stored(lean bool) (relations []*relation.Relation) {
	for _, r := range c.Relations {
		if r.Stored(lean) {
			relations = append(relations, r)
		}
	}
	return relations
}
