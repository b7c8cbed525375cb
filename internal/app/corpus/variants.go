package corpus

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/spvdb/spvdb/internal/input/provenance"
)

// EachVariant visits the files whose source or defines are known. The module's id is 0 for one that
// could not be compiled or read.
func (c Corpus) EachVariant(visit func(f provenance.File, moduleID int64, variant provenance.Variant)) error {
	const query = `SELECT coalesce(label, ''), root, path, coalesce(module_id, 0), coalesce(source, ''), defines FROM file_sources`
	return c.Each(query, func(rows *sql.Rows) error {
		var f provenance.File
		var moduleID int64
		var variant provenance.Variant
		var defines sql.RawBytes
		if err := rows.Scan(&f.Label, &f.Root, &f.Path, &moduleID, &variant.Source, &defines); err != nil {
			return err
		}
		if err := json.Unmarshal(defines, &variant.Defines); err != nil {
			return fmt.Errorf("the defines of %s: %w", f.String(), err)
		}
		visit(f, moduleID, variant)
		return nil
	})
}
