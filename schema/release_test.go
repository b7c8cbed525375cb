package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestReleasedMemoryLeavesNoTraceInTheNextModule(t *testing.T) {
	paths := spvtest.Modules(t, dbtest.EveryKind(t).Write(t, t.TempDir()), 1)
	source := func(emit func(scan.Item[string]) error) (err error) {
		for i := 0; i < len(paths) && err == nil; i++ {
			err = emit(scan.Bytes(paths[i], spvtest.Read(t, paths[i])))
		}
		return err
	}
	everyCell := func(u *analysis.Unit) (relation.Tape, error) {
		var recorder relation.Recorder
		for _, r := range tables.Catalog.Relations {
			if !r.PerModule() {
				continue
			}
			rows, err := r.Rows(u)
			if err != nil {
				return relation.Tape{}, err
			}
			cells := make([]relation.Cell, rows.Len)
			for column := 0; column < len(r.Columns) && rows.Len > 0; column++ {
				rows.Read(column, 0, cells)
				recorder.Record(cells)
			}
		}
		return recorder.Take(), nil
	}
	tapes := map[string]relation.Tape{}
	for _, release := range []bool{false, true} {
		s := scan.Scan[string, relation.Tape]{Jobs: 1, Work: everyCell, Release: release}
		require.NoError(t, s.Run(t.Context(), source, func(r scan.Result[string, relation.Tape]) error {
			assert.True(t, !release || tapes[r.Key] == r.Value, r.Key)
			tapes[r.Key] = r.Value
			return r.Err
		}))
	}
}
