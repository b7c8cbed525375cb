package corpus

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Listing says which files to visit, and what to read beside each. All of it is optional.
type Listing struct {
	With    string // a relation that has one row for each module
	Columns string // of that and of files f, as after SELECT
	Into    []any  // where they are scanned to before each visit, as database/sql takes it
	Where   string
	Args    []driver.Value
	Sorted  bool // by label, root and path
}

func (l Listing) query() string {
	query := "SELECT label, root, path, coalesce(module_id, 0)"
	if l.Columns != "" {
		query += ", " + l.Columns
	}
	query += " FROM files f"
	if l.With != "" {
		query += " LEFT JOIN " + l.With + " USING (module_id)"
	}
	query += " WHERE " + cmp.Or(l.Where, "true")
	if l.Sorted {
		query += " ORDER BY 1, 2, 3"
	}
	return query
}

// EachFile visits rows of files. The module's id is 0 for one that could not be read.
func (c Corpus) EachFile(listing Listing, visit func(f provenance.File, moduleID int64) error) error {
	var label, root, path sql.RawBytes
	var moduleID int64
	var f provenance.File
	targets := append([]any{&label, &root, &path, &moduleID}, listing.Into...)
	return c.Each(listing.query(), func(rows *sql.Rows) error {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		f.Path = string(path)
		if f.Root != string(root) || f.Label != string(label) { // else the files share these strings
			f.Label, f.Root = string(label), string(root)
		}
		return visit(f, moduleID)
	}, listing.Args...)
}

// EachNeeds visits every file with its module's stored needs, which are good until the visit ends,
// or else its error. It is an error if there is no file.
func (c Corpus) EachNeeds(visit func(f provenance.File, moduleID int64, stored []byte, failure string)) error {
	var stored, failure sql.RawBytes
	count := 0
	listing := Listing{With: "_needs", Columns: "needs, error", Into: []any{&stored, &failure}}
	err := c.EachFile(listing, func(f provenance.File, moduleID int64) error {
		count++
		visit(f, moduleID, stored, string(failure))
		return nil
	})
	if err == nil && count == 0 {
		return errors.New("nothing to check: no SPIR-V modules were found")
	}
	return err
}
