package catalog_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/golden"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// An older database is derived again only if the version says so. Else it keeps its old rows for good.
func TestDerivedRowsChangeOnlyWithTheFormatVersion(t *testing.T) {
	files := dbtest.EveryKind(t)
	var inputs []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		inputs = append(inputs, name, string(files[name]))
	}
	c, db := tables.Catalog, dbtest.Of(t, files)
	pins := golden.Pins{
		Version: fmt.Sprintf("schema.FormatVersion %d (grammar %s)", c.FormatVersion, c.GrammarVersion),
		Inputs:  golden.Digest(inputs),
		Digests: map[string]string{},
	}
	for _, r := range c.Relations {
		if r.Storage == relation.OnDemand { // no file holds its rows
			continue
		}
		var values []string
		for _, column := range r.AllColumns() {
			if r.Name != "builds" || column.Name != "time" {
				values = append(values, "quote("+column.Name+")")
			}
		}
		rows := db.Rows("SELECT " + strings.Join(values, ", ") + " FROM " + r.Name)
		require.True(t, len(rows) > 0 || r.Measured, "%s has no row to pin", r.Name)
		slices.Sort(rows)
		pins.Digests[r.Name] = golden.Digest(append(rows, catalog.Declarations(r.AllColumns())))
	}
	// A new table, index or view needs a rebuild too.
	const stored = `SELECT name FROM sqlite_schema ORDER BY name`
	lean := dbtest.OfFolder(t, db.Beside("shaders"), true)
	pins.Digests["the objects in the file"] = golden.Digest(slices.Concat(db.Rows(stored), lean.Rows(stored)))
	golden.Check(t, spvtest.Repo("testdata/formats/relations.txt"), pins)
}
