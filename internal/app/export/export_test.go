package export_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/export"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/schema"
)

func tryExport(t testing.TB, db dbtest.DB, dir string, relations ...string) error {
	options := export.Options{Relations: relations, Progress: func(int, int) {}, Notify: func(string) {}}
	reader := db.Open()
	defer reader.Close()
	_, err := export.Parquet(t.Context(), reader, dir, options)
	return err
}

func exportTo(t testing.TB, db dbtest.DB, dir string, relations ...string) {
	require.NoError(t, tryExport(t, db, dir, relations...))
}

// open opens the one file of a relation.
func open(t *testing.T, dir, relation string) *parquet.File {
	paths, _ := filepath.Glob(filepath.Join(dir, relation, "*"))
	require.Len(t, paths, 1)
	data := spvtest.Read(t, paths[0])
	file, err := parquet.OpenFile(strings.NewReader(string(data)), int64(len(data)))
	require.NoError(t, err)
	return file
}

// readBack returns some columns of a file's rows, as [dbtest.Lines] would.
func readBack(t *testing.T, file *parquet.File, columns ...string) []string {
	reader := parquet.NewReader(file)
	defer reader.Close()
	var lines []string
	rows := make([]parquet.Row, 256)
	for {
		n, err := reader.ReadRows(rows)
		for _, row := range rows[:n] {
			cells := make([]string, len(columns))
			for i, name := range columns {
				cells[i] = spell(row[file.Root().Column(name).Index()])
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
		if errors.Is(err, io.EOF) {
			return lines
		}
		require.NoError(t, err)
	}
}

func spell(v parquet.Value) string {
	switch {
	case v.IsNull():
		return "NULL"
	case v.Kind() == parquet.Double:
		return render.Text(v.Double())
	}
	return v.String()
}

func TestEveryRelationHoldsTheRowsThatSQLGives(t *testing.T) {
	db, dir := dbtest.OfFolder(t, spvtest.Repo("testdata/cases"), false), t.TempDir()
	exportTo(t, db, dir, export.All)
	var ours, exported []string
	for _, r := range schema.Relations() {
		var names, selected []string
		for _, c := range r.Columns {
			value := "t." + c.Name
			switch {
			case c.Name == "module_id":
				value = "(SELECT sha256 FROM modules m WHERE m.module_id = t.module_id)"
			case c.Type == "mixed" && r.Name == "operands":
				value = "iif(typeof(t.value) = 'text', NULL, CAST(t.value AS REAL))"
			case c.Type == "mixed":
				value = "CAST(" + value + " AS REAL)"
			}
			names = append(names, c.Name)
			selected = append(selected, value)
		}
		ours = append(ours, fmt.Sprintf("SELECT '%s', %s FROM %[1]s t", r.Name, strings.Join(selected, ", ")))
		for _, line := range readBack(t, open(t, dir, r.Name), names...) {
			exported = append(exported, r.Name+"|"+line)
		}
	}
	dbtest.Same(t, db.Rows(strings.Join(ours, ";")), exported)
}

func TestValueTextHoldsWhatADoubleCannot(t *testing.T) {
	module := spvtest.Compute(`%s = OpString "12"; %exact = OpConstant %u64 9007199254740992`,
		`%rounded = OpConstant %u64 9007199254740993; %huge = OpConstant %u64 18446744073709551615`)
	dir := t.TempDir()
	exportTo(t, dbtest.OfModule(t, module), dir, "operands")
	file := open(t, dir, "operands")
	assert.Subset(t, readBack(t, file, "kind", "value", "value_text"), []string{
		"LiteralString|NULL|12",
		"ExecutionModel|NULL|GLCompute",
		"LiteralContextDependentNumber|9007199254740992.0|NULL",
		"LiteralContextDependentNumber|9007199254740992.0|9007199254740993",
		"LiteralContextDependentNumber|NULL|18446744073709551615",
	})

	var types []string
	for _, c := range file.Root().Columns() {
		types = append(types, fmt.Sprint(c.Name(), " ", c.Type().Kind()))
	}
	assert.Equal(t, []string{
		"module_id BYTE_ARRAY", "position INT64", "ordinal INT64", "name BYTE_ARRAY", "kind BYTE_ARRAY", "is_id INT64",
		"value DOUBLE", "value_text BYTE_ARRAY",
	}, types)
}

func TestRowsStayWholeAndInOrderAcrossRowGroups(t *testing.T) {
	const arrays, elements = 5, 60_000
	composite := "%_ = OpConstantComposite %array " + strings.Repeat(" %one", elements) + "\n"
	module := spvtest.Compute("%one = OpConstant %u32 1; %length = OpConstant %u32 60000",
		"%array = OpTypeArray %u32 %length", strings.Repeat(composite, arrays))
	db, dir := dbtest.OfModule(t, module), t.TempDir()
	exportTo(t, db, dir, "operands")
	file := open(t, dir, "operands")
	require.Len(t, file.RowGroups(), 2)
	want := db.Rows(`SELECT position, ordinal, kind FROM operands`)
	assert.True(t, slices.Equal(want, readBack(t, file, "position", "ordinal", "kind")))
}

func TestAModuleThatCannotBeDecodedFailsTheExportAndSparesTheLastOne(t *testing.T) {
	files := spvtest.Files{"a.spv": spvtest.Compute(), "b.spv": spvtest.Compute("OpCapability Float64")}
	db, dir := dbtest.Of(t, files), t.TempDir()
	exportTo(t, db, dir, "modules")
	db.Change(`UPDATE _content SET packed = x'00' WHERE module_id = 2`)
	require.ErrorContains(t, tryExport(t, db, dir, "modules"), "module 2")
	assert.EqualValues(t, 2, open(t, dir, "modules").NumRows())
}

func TestBulkyRelationsAreExportedOnRequest(t *testing.T) {
	db, dir := dbtest.OfModule(t, spvtest.Compute()), t.TempDir()
	exportTo(t, db, dir)
	var missing []string
	for _, r := range schema.Relations() {
		if _, err := os.Stat(filepath.Join(dir, r.Name)); err != nil {
			missing = append(missing, r.Name)
		}
	}
	assert.ElementsMatch(t, []string{"code", "uses", "source_lines", "stage_groups"}, missing)
}

func BenchmarkExport(b *testing.B) {
	db, dir := dbtest.OfFolder(b, spvtest.Samples(b), true), b.TempDir()
	for b.Loop() {
		exportTo(b, db, dir)
	}
}

func TestACopyThatWentItsOwnWayKeepsItsFilesAndReplacesNoOthers(t *testing.T) {
	db, dir := dbtest.OfModule(t, spvtest.Compute()), t.TempDir()
	becomes := func(revisions string) (files int) {
		db.Change(`DELETE FROM _revisions WHERE number > 2; INSERT INTO _revisions (id) VALUES ` + revisions)
		exportTo(t, db, dir, "files")
		entries, err := os.ReadDir(filepath.Join(dir, "files"))
		require.NoError(t, err)
		return len(entries)
	}
	assert.Equal(t, 1, becomes(`('a1')`))
	assert.Equal(t, 2, becomes(`('b1')`))
	assert.Equal(t, 2, becomes(`('a1'), ('a2')`))
	assert.Equal(t, 2, becomes(`('b1'), ('b2'), ('b3')`))
	assert.Equal(t, 3, becomes(`('b1'), ('c2')`))
}
