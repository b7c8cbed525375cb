package store_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/schema"
)

// release is what a folder of testdata/formats is known to hold.
type release struct {
	folder           string
	files, baselined int
	meshID           int
	skipped          int    // files that it did not read, and today's readers do
	taken            string // the user's names that later releases want
}

var releases = []release{
	{folder: "1", files: 6, baselined: 4, meshID: 2, skipped: 1, taken: "loops, pipelines, hazards"},
	{folder: "2", files: 17, baselined: 42, meshID: 13, taken: "builds, defines, hashes"},
}

// unpack copies one of a release's databases, with its shaders, policy and baseline beside it.
func (r release) unpack(t *testing.T, name string) dbtest.DB {
	old := dbtest.New(t)
	require.NoError(t, os.CopyFS(old.Beside(""), os.DirFS(spvtest.Repo("testdata/formats/"+r.folder))))
	data, err := zstd.DecodeTo(nil, spvtest.Read(t, old.Beside(name+".db.zst")))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(old.Path, data, 0o666))
	return old
}

// eachReleased runs a test on the full and the lean database of each release.
func eachReleased(t *testing.T, test func(t *testing.T, r release, old dbtest.DB)) {
	require.GreaterOrEqual(t, len(releases), schema.FormatVersion-1, "each earlier format has a folder")
	for _, r := range releases {
		for _, mode := range []string{"full", "lean"} {
			t.Run(r.folder+"/"+mode, func(t *testing.T) {
				t.Parallel()
				test(t, r, r.unpack(t, mode))
			})
		}
	}
}

func TestAReleasedDatabaseOfSeveralBuildsKeepsEveryFile(t *testing.T) {
	for _, r := range releases {
		old := r.unpack(t, "nightlies")
		listed := strings.ReplaceAll(strings.TrimSpace(string(spvtest.Read(t, old.Beside("nightlies.csv")))), ",", "|")
		rows := old.Rows(`SELECT coalesce(label, ''), root, path, coalesce(container, ''), coalesce(sha256, ''), coalesce(error, '')
			FROM files LEFT JOIN modules USING (module_id) ORDER BY 1, 2, 3`)
		assert.Equal(t, strings.Split(listed, "\n")[1:], rows)
		assert.Equal(t, old.Rows(`SELECT count(*) FROM (SELECT DISTINCT root, path, module_id FROM files)`),
			old.Rows(`SELECT count(*) FROM _file_rows`), "what did not change is stored once")
		old.Expect(`SELECT count(DISTINCT n) <= 1 FROM (SELECT count(*) AS n FROM pipelines GROUP BY label)`, "1")
	}
}

func TestAReleasedDatabaseOpensWhole(t *testing.T) {
	eachReleased(t, func(t *testing.T, r release, old dbtest.DB) {
		fresh := dbtest.At(t, old.Beside("fresh.db"))
		fresh.Ingest(ingest.Options{Label: "v1", Exclude: []string{"*.bz2"}}, old.Beside("shaders"))
		dbtest.Same(t, fresh.Dump(), old.Dump())
		old.Expect(`SELECT format_version, lean, complete FROM meta`,
			fmt.Sprintf("%d|%d|1", schema.FormatVersion, strings.Count(t.Name(), "/lean")))
		old.Expect(`SELECT module_id, path FROM files WHERE stem = 'mesh'`, fmt.Sprint(r.meshID, "|mesh.frag.spv"))

		old.Expect(`SELECT DISTINCT team, since FROM owners`, "fx|2024-03-01")
		old.Expect(`SELECT tbl_name FROM sqlite_schema WHERE name = 'bindings_by_name'`, "bindings")
		old.Expect(`SELECT * FROM kills`, "fx")
		old.Expect(`SELECT * FROM `+r.taken, fmt.Sprint(r.meshID, "|reviewed|forward|reviewed"))
		old.Expect(`PRAGMA integrity_check`, "ok")
	})
}

func TestTheNextIngestReadsWhatAReleaseSkipped(t *testing.T) {
	eachReleased(t, func(t *testing.T, r release, old dbtest.DB) {
		spvtest.Files{"still excluded.tmp": spvtest.Compute()}.Write(t, old.Beside("shaders"))
		summary := old.Ingest(ingest.Options{Label: "v1"}, old.Beside("shaders"))
		assert.Equal(t, []int{r.skipped, 0, 0}, []int{summary.Added, summary.Changed, summary.Removed})
		old.Expect(`SELECT count(*) FROM files JOIN entry_points USING (module_id) WHERE path LIKE '%.bz2%'`, fmt.Sprint(r.skipped))
	})
}

func TestAReleasedPolicyAndBaselineStillHold(t *testing.T) {
	eachReleased(t, func(t *testing.T, r release, old dbtest.DB) {
		policy, err := policy.Load(old.Beside("spvdb.toml"))
		require.NoError(t, err)
		c, err := check.Prepare(check.Request{Families: finding.AuditRules | finding.PolicyRules, Policy: policy})
		require.NoError(t, err)
		result, err := c.Run(t.Context(), corpus.Corpus{Reader: old.Open()})
		require.NoError(t, err)
		// The stored game's vertex shaders write nothing, which its release did not look for.
		result.Findings = slices.DeleteFunc(result.Findings, func(f verdict.Finding) bool { return f.Rule == "unwritten-input" })
		assert.Equal(t, result.Pipelines, result.UncheckedPipelines, "format 2 holds only part of their state")
		require.Len(t, result.Findings, 1)
		assert.Equal(t, "empty.spv", result.Findings[0].Path)
		assert.Equal(t, []int{1, r.baselined, 0}, []int{result.Waived, result.Baselined, len(result.Fixed)})
	})
}

func TestAnUpgradeSaysHowToReachWhatTheUsersNamesHide(t *testing.T) {
	old := releases[0].unpack(t, "full")
	var notices []string
	options := store.ReadOptions{Notify: func(notice string) { notices = append(notices, notice) }}
	reader, err := store.OpenReader(t.Context(), old.Path, tables.Catalog, options)
	require.NoError(t, err)
	require.NoError(t, reader.Close())
	assert.True(t, slices.ContainsFunc(notices, func(notice string) bool { return strings.Contains(notice, "spvdb_pipelines") }), notices)
}

func TestAMigrationThatFailsChangesNothing(t *testing.T) {
	old := releases[0].unpack(t, "full")
	edit(t, old.Path, `CREATE TABLE _derived AS SELECT 'mine' AS note`)
	_, err := old.Try(false, `SELECT 1`)
	require.ErrorContains(t, err, "names that start with _ are spvdb's")
	edit(t, old.Path, `DELETE FROM _derived WHERE note = 'mine'; DROP TABLE _derived`)
	old.Expect(`SELECT count(*) FROM files`, fmt.Sprint(releases[0].files))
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
