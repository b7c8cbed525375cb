package ledger

import (
	"database/sql/driver"
	"encoding/json"
	"fmt"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// AddVariant says what a row of files was compiled from, if anything is known of that.
func (e *Editor) AddVariant(root Root, inputID int64, path string, v provenance.Variant) error {
	if v.IsZero() {
		return nil
	}
	return e.hold(variantRows, root, inputID, relation.TextValue(path), relation.TextValue(v.Source), v.Defines.JSON())
}

// Variants returns what [Editor.AddVariant] was told of one input's rows, by their paths.
func (l *Ledger) Variants(input Input) (map[string]provenance.Variant, error) {
	type row struct{ Path, Source, Defines string }
	var rows []row
	err := l.conn.Values(`SELECT path, coalesce(source, ''), defines FROM _variant_rows WHERE `+OfInput, func(cells []driver.Value) bool {
		rows = append(rows, row{cells[0].(string), cells[1].(string), cells[2].(string)})
		return true
	}, input.rootID, input.ID)
	variants := make(map[string]provenance.Variant, len(rows))
	for _, r := range rows {
		v := provenance.Variant{Source: r.Source}
		if err := json.Unmarshal([]byte(r.Defines), &v.Defines); err != nil {
			return nil, fmt.Errorf("the defines of %s are damaged: %w", r.Path, err)
		}
		variants[r.Path] = v
	}
	return variants, err
}
