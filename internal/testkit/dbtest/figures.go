package dbtest

import (
	"fmt"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/gpu/wire"
)

// Measure stores made-up results, with no driver, for the first entry point of the files with these paths.
// Each is registers, occupancy, spills and instructions, as "64 16 0 900", or else the reason for a failure.
func (db DB) Measure(gpu, driver string, results map[string]string) {
	db.t.Helper()
	w, err := load.Open(db.t.Context(), db.Path, tables.Catalog, load.Options{})
	require.NoError(db.t, err)
	target, err := w.Figures().Claim(figures.Target{GPU: gpu, Driver: driver})
	require.NoError(db.t, err)
	_, err = w.Figures().SetLatest([]figures.Target{target})
	require.NoError(db.t, err)
	for path, text := range results {
		result := figures.Result{EntryID: maybe.Number(0)}
		if strings.Contains(text, ":") {
			result.Reason = text
		} else {
			for i, name := range []string{"VGPRs", "Subgroups per SIMD", "Spilled VGPRs", "Instructions"} {
				result.Statistics = append(result.Statistics, wire.Statistic{Name: name, Value: strings.Fields(text)[i]})
			}
		}
		_, err := fmt.Sscan(db.Rows("SELECT max(module_id) FROM files WHERE path = :path", "path="+path)[0], &result.ModuleID)
		require.NoError(db.t, err)
		require.NoError(db.t, w.Figures().Put(target, result))
	}
	require.NoError(db.t, w.Finish())
	require.NoError(db.t, w.Close())
}
