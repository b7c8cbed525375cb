package ingest_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/db/update"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestARefusedMergeRemovesOnlyADatabaseThatItMade(t *testing.T) {
	t.Parallel()
	var sources []ingest.Source
	for n := range 2 {
		sources = append(sources, ingest.Source{Path: dbtest.Of(t, spvtest.Files{"a.spv": shader(n)}).Path})
	}
	all, options := dbtest.New(t), ingest.Options{Wait: time.Minute}
	_, err := ingest.Merge(t.Context(), all.Path, sources, options)
	require.ErrorContains(t, err, "has other content")
	assert.NoFileExists(t, all.Path)

	lock, err := sqlite.AcquireLock(t.Context(), all.Path, 0)
	require.NoError(t, err)
	var merges sync.WaitGroup
	var refused atomic.Int32
	for _, source := range sources {
		merges.Go(func() {
			if _, err := ingest.Merge(t.Context(), all.Path, []ingest.Source{source}, options); err != nil {
				assert.ErrorContains(t, err, "has other content")
				refused.Add(1)
			}
		})
	}
	time.Sleep(300 * time.Millisecond) // so that both have seen that there is no database
	require.NoError(t, lock.Release())
	merges.Wait()
	assert.EqualValues(t, 1, refused.Load())
	all.Expect(`SELECT count(*), complete FROM files, meta`, "1|1")
}

func TestAnInspectorSeesEachModuleOnceAndCanFailOne(t *testing.T) {
	db, refused := dbtest.New(t), string(shader(3))
	files := spvtest.Files{"a.spv": shader(1), "b.spv": shader(2), "c.spv": shader(1), "d.spv": shader(3)}
	var kept []int64
	inspect := func(u *analysis.Unit) (func(int64), error) {
		if string(u.Bytes) == refused {
			return nil, assert.AnError
		}
		return func(moduleID int64) { kept = append(kept, moduleID) }, nil
	}
	options := update.Options{Use: load.Use{Inspect: inspect}}
	_, err := update.Run(t.Context(), db.Path, []string{files.Write(t, db.Beside("shaders"))}, options)
	require.NoError(t, err)
	assert.Equal(t, []int64{1, 2}, kept)
	db.Expect(`SELECT coalesce(module_id, error) FROM files ORDER BY path`, "1", "2", "1", assert.AnError.Error())
}
