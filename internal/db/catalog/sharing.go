package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/db/sqlite"
)

// Builds share the rows of what did not change. The roots that hold one set of shaders in one build after
// another are a series, whose number is the high bits of their ids. A row is held by every root from its
// first_root to its last_root. Both of those exist, and are of one series.

// SeriesBits is how many low bits of a root's id count its place in its series.
const SeriesBits = 20

// sharedRows moves what the inputs held into such rows. Each root's name becomes a series.
var sharedRows = slices.Concat(
	[]string{
		`ALTER TABLE _roots ADD COLUMN name TEXT`, // the root as valid text
		`CREATE INDEX _roots_by_label ON _roots (label)`,
		`CREATE TABLE _input_rows (series INTEGER, path BLOB, first_root INTEGER, last_root INTEGER NOT NULL, input_id INTEGER NOT NULL,
			digest INTEGER NOT NULL, skipped INTEGER NOT NULL, stamp INTEGER NOT NULL, PRIMARY KEY (series, path, first_root)) WITHOUT ROWID`,
		`CREATE TABLE _file_rows (input_id INTEGER NOT NULL, path TEXT NOT NULL, first_root INTEGER NOT NULL, last_root INTEGER NOT NULL,
			module_id INTEGER, container TEXT COLLATE NOCASE, error TEXT, label TEXT, root TEXT NOT NULL)`,
		`CREATE TABLE _variant_rows (input_id INTEGER, path TEXT, first_root INTEGER, last_root INTEGER NOT NULL,
			source TEXT, defines TEXT NOT NULL, PRIMARY KEY (input_id, path, first_root)) WITHOUT ROWID`,
		`CREATE TABLE _record_rows (input_id INTEGER NOT NULL, place INTEGER NOT NULL, first_root INTEGER NOT NULL, last_root INTEGER NOT NULL,
			member TEXT NOT NULL, tag INTEGER NOT NULL, hash TEXT NOT NULL, library INTEGER NOT NULL, body TEXT NOT NULL)`,
	},
	carrying(
		`UPDATE _roots AS r SET name = coalesce((SELECT f.root FROM _inputs i CROSS JOIN _files f USING (input_id)
			WHERE i.root_id = r.root_id LIMIT 1), CAST(r.root AS TEXT))`,
		fmt.Sprintf(`CREATE TEMP TABLE _new_roots AS SELECT root_id, series, (series << %d) + step AS holder FROM (
			SELECT root_id, dense_rank() OVER (ORDER BY root) - 1 AS series, row_number() OVER (PARTITION BY root ORDER BY ordinal) AS step
			FROM _roots r JOIN _builds b ON b.label IS r.label)`, SeriesBits),
		`CREATE TEMP TABLE _new_inputs AS SELECT series, path, holder, digest, skipped, input_id AS old_id,
			iif(input_id, min(nullif(input_id, 0)) OVER (PARTITION BY series, path), 0) AS input_id
			FROM _inputs JOIN _new_roots USING (root_id)`,
		// The stamps of earlier readers match no file.
		`INSERT INTO _input_rows SELECT series, path, min(holder), max(holder), input_id, digest, skipped, 0 FROM `+
			runs(`_new_inputs`, `series, path, input_id, digest, skipped`),
		`INSERT INTO _file_rows SELECT input_id, path, min(holder), max(holder), module_id, container, error, min(label), min(root) FROM `+
			runs(`(SELECT i.input_id, holder, f.rowid AS stored, f.path, module_id, container, error, label, root,
				row_number() OVER (PARTITION BY old_id, f.path) AS copy FROM _new_inputs i JOIN _files f ON f.input_id = old_id)`,
				`input_id, path, copy, module_id, container, error`)+` ORDER BY min(stored)`,
		`INSERT INTO _record_rows SELECT input_id, place, min(holder), max(holder), member, tag, hash, library, body FROM `+
			runs(`(SELECT i.input_id, holder, member, tag, hash, library, body,
				row_number() OVER (PARTITION BY old_id ORDER BY r.rowid) * `+fmt.Sprint(RecordSpacing)+` AS place
				FROM _new_inputs i JOIN _records r ON r.input_id = old_id)`,
				`input_id, place, member, tag, hash, library, body`),
		// Through negative ids, as a new id may be another root's old one.
		`UPDATE _roots AS r SET root_id = -holder FROM _new_roots n WHERE n.root_id = r.root_id`,
		`UPDATE _scopes AS s SET root_id = -holder FROM _new_roots n WHERE n.root_id = s.root_id`,
		`UPDATE _roots SET root_id = -root_id`,
		`UPDATE _scopes SET root_id = -root_id`,
		`DROP TABLE _new_roots`,
		`DROP TABLE _new_inputs`,
	),
	[]string{
		`DROP TABLE _inputs`,
		`DROP TABLE _files`,
		`DROP TABLE _records`,
		`CREATE INDEX _file_rows_by_input ON _file_rows (input_id)`,
		`CREATE INDEX _file_rows_by_module ON _file_rows (module_id)`,
		`CREATE INDEX _file_rows_by_path ON _file_rows (path)`,
		`CREATE INDEX _record_rows_by_input ON _record_rows (input_id, place)`,
	},
)

// RecordSpacing leaves room between the places of an input's records, for those that a later build puts there.
const RecordSpacing = 1 << 16

// runs groups the rows that are alike in some columns, and whose holders follow one another.
func runs(rows, alike string) string {
	return fmt.Sprintf(`(SELECT *, holder - row_number() OVER (PARTITION BY %[2]s ORDER BY holder) AS run FROM %[1]s)
		GROUP BY %[2]s, run`, rows, alike)
}

const carryingMark = "/* carrying rows */ "

// carrying marks statements that a new database can do without, as each command on paths makes one.
func carrying(statements ...string) []string {
	for i := range statements {
		statements[i] = carryingMark + statements[i]
	}
	return statements
}

func isCarrying(statement string) bool { return strings.HasPrefix(statement, carryingMark) }

// The view _files has a row for each root that holds a row of _file_rows. While no series has two roots, it
// spares the join, and goes by the label and root that each row was written with.
var (
	unsharedFiles = derivation{name: "_files", create: `CREATE VIEW _files AS
	SELECT input_id, first_root AS root_id, label, root, path, container, module_id, error FROM _file_rows`}
	sharedFiles = derivation{name: "_files", create: `CREATE VIEW _files AS
	SELECT input_id, root_id, r.label AS label, r.name AS root, path, container, module_id, error
	FROM _file_rows CROSS JOIN _roots r ON root_id BETWEEN first_root AND last_root`}
)

// IsShared reports whether any series has two roots.
func IsShared(conn *sqlite.Conn) (bool, error) {
	return sqlite.Get[bool](conn, `SELECT count(*) > count(DISTINCT root_id >> ?) FROM _roots`, int64(SeriesBits))
}

func filesView(conn *sqlite.Conn) (derivation, error) {
	shared, err := IsShared(conn)
	if shared {
		return sharedFiles, err
	}
	return unsharedFiles, err
}

// FitFilesView is for a writer that has added or dropped a root.
func FitFilesView(conn *sqlite.Conn) error {
	wanted, err := filesView(conn)
	if err != nil {
		return err
	}
	fits, err := sqlite.Get[bool](conn, `SELECT sql = ? FROM _derived WHERE name = ?`, wanted.create, wanted.name)
	if err != nil || fits {
		return err
	}
	if wanted == unsharedFiles {
		if err := conn.Exec(`UPDATE _file_rows SET (label, root) = (SELECT label, name FROM _roots WHERE root_id = first_root)`); err != nil {
			return err
		}
	}
	if err := conn.Exec(`DROP VIEW ` + wanted.name); err != nil {
		return err
	}
	return derive(conn, []derivation{wanted})
}
