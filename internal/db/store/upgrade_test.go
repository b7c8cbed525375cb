package store_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/schema"
)

// eachReleased runs a test on a copy of each database that a release wrote, with its shaders,
// policy and baseline beside it.
func eachReleased(t *testing.T, test func(t *testing.T, old dbtest.DB)) {
	folders, err := filepath.Glob(spvtest.Repo("testdata/formats/[0-9]*"))
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(folders), schema.FormatVersion-1, "each earlier format has a folder")
	for _, folder := range folders {
		for _, mode := range []string{"full", "lean"} {
			t.Run(filepath.Base(folder)+"/"+mode, func(t *testing.T) {
				t.Parallel()
				old := dbtest.New(t)
				require.NoError(t, os.CopyFS(old.Beside(""), os.DirFS(folder)))
				data, err := zstd.DecodeTo(nil, spvtest.Read(t, old.Beside(mode+".db.zst")))
				require.NoError(t, err)
				require.NoError(t, os.WriteFile(old.Path, data, 0o666))
				test(t, old)
			})
		}
	}
}

func TestAReleasedDatabaseOpensWhole(t *testing.T) {
	eachReleased(t, func(t *testing.T, old dbtest.DB) {
		fresh := dbtest.At(t, old.Beside("fresh.db"))
		fresh.Ingest(ingest.Options{Label: "v1", Exclude: []string{"*.bz2"}}, old.Beside("shaders"))
		dbtest.Same(t, fresh.Dump(), old.Dump())
		old.Expect(`SELECT format_version, lean, complete FROM meta`,
			fmt.Sprintf("%d|%d|1", schema.FormatVersion, strings.Count(t.Name(), "/lean")))
		old.Expect(`SELECT module_id, path FROM files WHERE stem = 'mesh'`, "2|mesh.frag.spv")

		old.Expect(`SELECT DISTINCT team, since FROM owners`, "fx|2024-03-01")
		old.Expect(`SELECT tbl_name FROM sqlite_schema WHERE name = 'bindings_by_name'`, "bindings")
		old.Expect(`SELECT * FROM kills`, "fx")
		old.Expect(`SELECT * FROM loops, pipelines, hazards`, "2|reviewed|forward|reviewed")
		old.Expect(`PRAGMA integrity_check`, "ok")
	})
}

func TestTheNextIngestReadsWhatAReleaseSkipped(t *testing.T) {
	eachReleased(t, func(t *testing.T, old dbtest.DB) {
		spvtest.Files{"still excluded.tmp": spvtest.Compute()}.Write(t, old.Beside("shaders"))
		summary := old.Ingest(ingest.Options{Label: "v1"}, old.Beside("shaders"))
		assert.Equal(t, []int{1, 0, 0}, []int{summary.Added, summary.Changed, summary.Removed})
		old.Expect(`SELECT stage FROM files JOIN entry_points USING (module_id) WHERE path LIKE 'shadow.vert.spv.bz2%'`, "Vertex")
	})
}

func TestAReleasedPolicyAndBaselineStillHold(t *testing.T) {
	eachReleased(t, func(t *testing.T, old dbtest.DB) {
		policy, err := policy.Load(old.Beside("spvdb.toml"))
		require.NoError(t, err)
		c, err := check.Prepare(check.Request{Families: finding.AuditRules | finding.PolicyRules, Policy: policy})
		require.NoError(t, err)
		result, err := c.Run(t.Context(), check.Corpus{DB: old.Open()})
		require.NoError(t, err)
		require.Len(t, result.Findings, 1)
		assert.Equal(t, "empty.spv", result.Findings[0].Path)
		assert.Equal(t, []int{1, 4, 0}, []int{result.Waived, result.Baselined, len(result.Fixed)})
	})
}

func TestAnUpgradeSaysHowToReachWhatTheUsersNamesHide(t *testing.T) {
	eachReleased(t, func(t *testing.T, old dbtest.DB) {
		var notices []string
		options := store.ReadOptions{Notify: func(notice string) { notices = append(notices, notice) }}
		reader, err := store.OpenReader(t.Context(), old.Path, tables.Catalog, options)
		require.NoError(t, err)
		require.NoError(t, reader.Close())
		assert.True(t, slices.ContainsFunc(notices, func(notice string) bool { return strings.Contains(notice, "spvdb_pipelines") }), notices)
	})
}

func TestAMigrationThatFailsChangesNothing(t *testing.T) {
	eachReleased(t, func(t *testing.T, old dbtest.DB) {
		edit(t, old.Path, `CREATE TABLE _derived AS SELECT 'mine' AS note`)
		_, err := old.Try(false, `SELECT 1`)
		require.ErrorContains(t, err, "names that start with _ are spvdb's")
		edit(t, old.Path, `DELETE FROM _derived WHERE note = 'mine'; DROP TABLE _derived`)
		old.Expect(`SELECT count(*) FROM files`, "6")
	})
}

func TestAnAnalysisThatFailsInAnUpgradeSpoilsOneModule(t *testing.T) {
	fragment := spvtest.Shader("Fragment")
	db := dbtest.Of(t, spvtest.Files{"a.spv": spvtest.Compute(), "b.spv": fragment})
	faulty := func(u *analysis.Unit) ([]int, error) {
		if slices.Equal(u.Bytes, fragment) {
			panic("a fault")
		}
		return []int{7}, nil
	}
	later := *tables.Catalog
	later.FormatVersion++
	added := relation.Define(relation.Relation{Name: "added"}, faulty, relation.Int("n", "", func(n int) int { return n }))
	later.Relations = append(slices.Clone(later.Relations), added)
	reader, err := store.OpenReader(t.Context(), db.Path, &later, store.ReadOptions{})
	require.NoError(t, err)
	defer reader.Close()
	s := session{Reader: reader, t: t}
	assert.Equal(t, []string{"a.spv|7|NULL", "b.spv|NULL|1"},
		s.rows(`SELECT path, n, error LIKE '%a fault' FROM files LEFT JOIN added USING (module_id) ORDER BY 1`))
	kept, err := reader.Content(2)
	require.NoError(t, err)
	assert.Equal(t, fragment, kept)
}
