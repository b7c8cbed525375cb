package catalog

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// migrations make and change the base tables, which hold what cannot be derived: the modules' bytes
// and where they were found. A database has each once, in order, and the first is number 1.
// One that was released never changes. A new one comes with a rise of tables.FormatVersion.
//
// Their names start with an underscore, which is kept for spvdb. Paths on disk are blobs, because
// they need not be UTF-8.
var migrations = [][]string{
	slices.Concat([]string{fmt.Sprint("PRAGMA application_id = ", applicationID)}, firstTables),
	slices.Concat(ownership, skippedFiles, pipelineRecords),
	slices.Concat(
		revisions,
		builds,
		sharedRows,
		gpuFigures,
	),
}

var firstTables = []string{
	`CREATE TABLE meta (format_version INTEGER NOT NULL, grammar_version TEXT NOT NULL, lean INTEGER NOT NULL, complete INTEGER NOT NULL)`,
	`INSERT INTO meta VALUES (0, '', 0, 0)`,
	`CREATE TABLE _identity AS SELECT lower(hex(randomblob(8))) AS id`, // names its exports
	`CREATE TABLE _content (module_id INTEGER PRIMARY KEY AUTOINCREMENT, packed BLOB NOT NULL)`,
	`CREATE TABLE _roots (root_id INTEGER PRIMARY KEY, label TEXT, root BLOB NOT NULL)`,
	`CREATE TABLE _scopes (root_id INTEGER, path BLOB, settings TEXT NOT NULL, unfinished INTEGER NOT NULL,
		PRIMARY KEY (root_id, path)) WITHOUT ROWID`,
	`CREATE TABLE _inputs (root_id INTEGER, path BLOB, input_id INTEGER NOT NULL, stamp INTEGER NOT NULL, digest INTEGER NOT NULL,
		PRIMARY KEY (root_id, path)) WITHOUT ROWID`,
	`CREATE TABLE _files (input_id INTEGER NOT NULL, label TEXT, root TEXT NOT NULL, path TEXT NOT NULL,
		container TEXT COLLATE NOCASE, module_id INTEGER, error TEXT)`,
	`CREATE INDEX _files_by_input ON _files (input_id)`,
	`CREATE INDEX _files_by_module ON _files (module_id)`,
	`CREATE INDEX _files_by_path ON _files (path)`,
}

// ownership starts the record of derived objects. Format 1 kept none, so its names are listed here.
var ownership = []string{
	`CREATE TABLE _migrations (number INTEGER PRIMARY KEY)`,
	`CREATE TABLE _derived (name TEXT PRIMARY KEY, sql TEXT NOT NULL, relation TEXT) WITHOUT ROWID`,
	`INSERT INTO _derived SELECT name, sql, NULL FROM sqlite_schema WHERE type <> 'trigger' AND (name IN (
		'files', '_opcodes', '_ids', '_needs', 'modules', '_modules_by_sha256', 'capabilities', '_capabilities_by_capability',
		'effective_capabilities', 'imports', 'extensions', 'capability_uses', 'entry_points', 'execution_modes', 'bindings',
		'push_constants', 'block_members', 'interface_variables', 'entry_point_variables', 'entry_point_bindings',
		'spec_constants', 'grammar_opcodes', '_grammar_opcodes_by_opcode', 'grammar_operands', 'grammar_enums',
		'grammar_ext_opcodes', 'vulkan_enables')
	OR NOT (SELECT lean FROM meta) AND name IN (
		'instructions', '_instructions', 'opcode_counts', '_opcode_counts', '_opcode_counts_by_opcode_module_id_n', 'types',
		'type_members', 'constants', 'variables', 'functions', 'calls', 'decorations', 'names', 'sources'))`,
}

// skippedFiles counts, for each file on disk, the things in it that hold no module.
var skippedFiles = []string{
	`ALTER TABLE _inputs ADD COLUMN skipped INTEGER NOT NULL DEFAULT 0`,
	`UPDATE _inputs SET skipped = 1 WHERE digest = 0`,
}

// pipelineRecords holds what Fossilize archives say of pipelines and their layouts.
var pipelineRecords = []string{
	`CREATE TABLE _records (input_id INTEGER NOT NULL, member TEXT NOT NULL, tag INTEGER NOT NULL, hash TEXT NOT NULL,
		library INTEGER NOT NULL, body TEXT NOT NULL)`,
	`CREATE INDEX _records_by_input ON _records (input_id)`,
}

// revisions gets a random id with each finished write, which tells a later state of a database from
// a copy that went its own way. The first comes from the content, as an upgrade may be done twice.
var revisions = []string{
	`CREATE TABLE _revisions (number INTEGER PRIMARY KEY, id TEXT NOT NULL)`,
	`INSERT INTO _revisions (id) SELECT printf('%x%08x', count(*), sum(digest & 0xffffffff)) FROM _inputs`,
}

// Migrate gives a database, which may be empty, the migrations that it lacks. The caller holds a transaction.
func Migrate(conn *sqlite.Conn, s State) error {
	if s.migrated >= len(migrations) {
		return nil
	}
	for number := s.migrated + 1; number <= len(migrations); number++ {
		statements := migrations[number-1]
		if s.Empty {
			statements = slices.DeleteFunc(slices.Clone(statements), isCarrying)
		}
		if err := conn.ExecAll(statements...); err != nil {
			return fmt.Errorf("%w (in migration %d; names that start with _ are spvdb's)", err, number)
		}
	}
	return conn.Exec(`INSERT INTO _migrations VALUES (?)`, int64(len(migrations)))
}
