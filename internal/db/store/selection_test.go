package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/pipelines"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func buildOf(n int) spvtest.Files {
	const compute, sampler = 32, 0
	own := spvtest.Compute(spvtest.Use("s", "UniformConstant", "sampler"), spvtest.At("s", 0, n))
	archive := foz.Archive(foz.Module(1, own), foz.SetLayout(1, 0, foz.Binding(n, sampler, 1, compute)), foz.Layout(1, []int{1}),
		foz.Compute(n+1, 1, foz.Stage(compute, 1)))
	return spvtest.Files{"shared.spv": spvtest.Shader("Fragment"), "own.spv": own, "a.foz": archive, fmt.Sprint(n, ".txt"): []byte("text")}
}

func openBuild(t *testing.T, db dbtest.DB, build store.Selection) session {
	reader, err := store.OpenReader(t.Context(), db.Path, tables.Catalog, store.ReadOptions{Build: build})
	require.NoError(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	return session{Reader: reader, t: t}
}

// everything gives each row of each relation, without the ids that are local to a database.
func (s session) everything() (rows []string) {
	for _, r := range tables.Catalog.Relations {
		if strings.HasPrefix(r.Name, "grammar_") || r.Name == "vulkan_enables" {
			continue
		}
		columns := []string{"'" + r.Name + "'"}
		for _, c := range r.AllColumns() {
			if c.Name != "module_id" && (r.Name != "builds" || c.Name != "ordinal" && c.Name != "time") {
				columns = append(columns, `quote("`+c.Name+`")`)
			}
		}
		rows = append(rows, s.rows("SELECT "+strings.Join(columns, ", ")+" FROM "+r.Name)...)
	}
	rows = append(rows, s.rows(`SELECT count(*) FROM instructions WHERE opcode = 'OpEntryPoint'`)...)
	slices.Sort(rows)
	return rows
}

func TestOneBuildReadsAsIfItWereStoredAlone(t *testing.T) {
	labels := []string{"", "it's", "v2"}
	for _, lean := range []bool{false, true} {
		t.Run(fmt.Sprint("lean ", lean), func(t *testing.T) {
			t.Parallel()
			add := func(db dbtest.DB, n int) {
				db.Ingest(ingest.Options{Label: labels[n], Lean: &lean}, buildOf(n).Write(t, db.Beside(fmt.Sprint("s", n))))
			}
			all := dbtest.New(t)
			for n := range labels {
				add(all, n)
			}
			for n, label := range labels {
				alone := dbtest.New(t)
				add(alone, n)
				one := openBuild(t, all, maybe.Of(label))
				dbtest.Same(t, openBuild(t, alone, store.Selection{}).everything(), one.everything())

				modules, err := one.Modules()()
				require.NoError(t, err)
				assert.Len(t, modules, 2)
				skipped, err := one.Skipped()
				require.NoError(t, err)
				assert.Equal(t, 1, skipped)
				var recorded []string
				for page, err := range one.Pipelines(pipelines.All) {
					require.NoError(t, err)
					recorded = append(recorded, page[0].Label)
				}
				assert.Equal(t, []string{label}, recorded)
			}
		})
	}
}

func TestASelectionReachesTheUsersViewsAndDisplacedRelations(t *testing.T) {
	db := dbtest.New(t)
	for n, label := range []string{"v1", "v2"} {
		db.Ingest(ingest.Options{Label: label}, buildOf(n).Write(t, db.Beside(label)))
	}
	db.Change(`CREATE VIEW mine AS SELECT binding FROM bindings; CREATE TABLE operands AS SELECT 'mine' AS note`)
	s := openBuild(t, db, maybe.Of("v2"))
	assert.Equal(t, []string{"1|mine|2"}, s.rows(`SELECT binding, note, (SELECT count(DISTINCT module_id) FROM spvdb_operands) FROM mine, operands`))

	_, err := store.OpenReader(t.Context(), db.Path, tables.Catalog, store.ReadOptions{Build: maybe.Of("v3")})
	assert.ErrorContains(t, err, `no build labelled "v3"; it has "v2", "v1"`)
}
