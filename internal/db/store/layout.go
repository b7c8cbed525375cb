package store

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/db/relation"
)

// baseTables hold what cannot be derived: the modules' bytes and where they were found.
// Paths on disk are blobs, because they need not be UTF-8.
var baseTables = []string{
	`CREATE TABLE meta (format_version INTEGER NOT NULL, grammar_version TEXT NOT NULL, lean INTEGER NOT NULL, complete INTEGER NOT NULL)`,
	`INSERT INTO meta VALUES (0, '', 0, 0)`,
	`CREATE TABLE _identity AS SELECT lower(hex(randomblob(8))) AS id`, // names its exports
	`CREATE TABLE _content (module_id INTEGER PRIMARY KEY AUTOINCREMENT, packed BLOB NOT NULL)`,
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

// tableName returns where the rows are stored. Most relations are plain tables, since SQLite
// cannot flatten a view that joins into the right side of a LEFT JOIN.
func tableName(r *relation.Relation) string {
	if r.Packed {
		return "_" + r.Name
	}
	return r.Name
}

func indexName(r *relation.Relation, index relation.Index) string {
	return "_" + r.Name + "_by_" + strings.Join(index.Columns, "_")
}

func createIndex(r *relation.Relation, index relation.Index) string {
	return fmt.Sprintf("CREATE INDEX IF NOT EXISTS %s ON %s (%s)", indexName(r, index), tableName(r), strings.Join(index.Columns, ", "))
}

// createStatements leaves out the scattered indexes.
func createStatements(r *relation.Relation) []string {
	var columns []string
	for _, c := range storedColumns(r) {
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
		if !index.Scattered {
			statements = append(statements, createIndex(r, index))
		}
	}
	if r.Packed {
		statements = append(statements, unpackingView(r))
	}
	return statements
}

// typicalModules is the size of corpus that the planner is told about.
const typicalModules = 100_000

// keyValues is how many values a column of a key has, among the rows that share the columns before it.
const keyValues = 40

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
	add("_ids", "", typicalModules)
	for _, r := range relations {
		if !r.PerModule() {
			add(r.Name, "", r.StaticRows().Len)
			for _, index := range r.Indexes {
				add(r.Name, indexName(r, index), r.StaticRows().Len, 1)
			}
			continue
		}
		table, perModule := tableName(r), max(r.Typical, 1)
		if len(r.Key) == 0 {
			add(table, "", typicalModules)
		} else {
			counts := []int{typicalModules * perModule, perModule}
			for i := 1; i < len(r.Key); i++ {
				counts = append(counts, counts[i]/keyValues+1)
			}
			add(table, table, append(counts, 1)...)
		}
		for _, index := range r.Indexes {
			add(table, indexName(r, index), append([]int{typicalModules * perModule}, index.Matches...)...)
		}
	}
	return []string{
		"ANALYZE sqlite_schema", // makes sqlite_stat1, and on the second call reads it
		"DELETE FROM sqlite_stat1 WHERE tbl IN ('_files', '_opcodes', '_ids')",
		"INSERT INTO sqlite_stat1 VALUES " + strings.Join(rows, ", "),
		"ANALYZE sqlite_schema",
	}
}

// ownNames returns every table, view and index that this mode derives.
func (c *Catalog) ownNames(lean bool) []string {
	names := []string{"files", "_opcodes", "_ids"}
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
