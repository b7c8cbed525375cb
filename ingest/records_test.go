package ingest_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var recordedEntries = []foz.Entry{
	foz.Graphics(0xa, 1, foz.Stages(foz.Stage(1, 1, foz.Specialized(math.Float32bits(0.5), 1, math.MaxUint32, 7))),
		`"vertexInputState":{"attributes":[{"location":2,"binding":1,"offset":8,"format":103}]}`),
	foz.Module(1, spvtest.Shader("Vertex",
		"%f = OpSpecConstant %f32 1; OpDecorate %f SpecId 0; %b = OpSpecConstantFalse %bool; OpDecorate %b SpecId 1",
		"%i = OpSpecConstant %i32 1; OpDecorate %i SpecId 2")),
	foz.SetLayout(1, 0, foz.Binding(3, 8, 2, 17)),
	foz.Layout(1, []int{0, 1}, foz.Range(1, 4, 12)),
}

const pipelineRows = `SELECT path, name, kind, library, missing FROM pipelines;
	SELECT stage, module_path, entry_point, specialization FROM pipeline_stages JOIN modules USING (module_id);
	SELECT descriptor_set, binding, descriptor_type, descriptor_count, stages FROM pipeline_bindings;
	SELECT byte_offset, size, stages FROM pipeline_push_constants;
	SELECT location, format, binding, byte_offset FROM pipeline_attributes`

func expectRecorded(db dbtest.DB, path string) {
	db.Expect(pipelineRows,
		path+"|000000000000000a|graphics|0|NULL",
		"Vertex|"+path+`!/0000000000000001|main|{"0":0.5,"1":true,"2":-1,"3":7}`,
		"1|3|UNIFORM_BUFFER_DYNAMIC|2|Vertex|Fragment",
		"4|12|Vertex",
		"2|R32G32_SFLOAT|1|8")
}

func TestPipelinesLastUntilTheyAreForgotten(t *testing.T) {
	db := dbtest.Of(t, spvtest.Files{"cache/a.foz": foz.Archive(recordedEntries...), "b.spv": spvtest.Compute()})
	id := db.Rows(`SELECT pipeline_id FROM pipelines`)
	for _, options := range []ingest.Options{{Rehash: true}, {Rebuild: true}, {Lean: new(true)}, {Lean: new(false)}} {
		db.Ingest(options, db.Beside("shaders"))
		expectRecorded(db, "cache/a.foz")
		db.Expect(`SELECT pipeline_id FROM pipelines`, id...)
	}
	db.Change(`UPDATE meta SET grammar_version = 'older'`)
	expectRecorded(db, "cache/a.foz")

	merged := dbtest.Of(t, spvtest.Files{"other.spv": spvtest.Shader("Fragment")})
	_, err := ingest.Merge(t.Context(), merged.Path, []ingest.Source{{Path: db.Path, Label: "game"}}, ingest.Options{})
	require.NoError(t, err)
	expectRecorded(merged, "cache/a.foz")
	merged.Expect(`SELECT label FROM pipelines`, "game")

	_, err = ingest.Forget(t.Context(), db.Path, []string{db.Beside("shaders/cache")}, ingest.Options{})
	require.NoError(t, err)
	db.Expect(pipelineRows + `; SELECT * FROM _record_rows; SELECT * FROM _pipeline_bindings; SELECT * FROM _pipeline_blocks`)
}

func TestPipelinesFollowTheirRootIntoAnOuterOne(t *testing.T) {
	db := dbtest.New(t)
	dir := spvtest.Files{"cache/a.foz": foz.Archive(recordedEntries...)}.Write(t, db.Beside("shaders"))
	db.Ingest(ingest.Options{}, db.Beside("shaders/cache"))
	expectRecorded(db, "a.foz")
	db.Ingest(ingest.Options{}, dir)
	expectRecorded(db, "cache/a.foz")
}

func TestANewRecordMakesAnArchiveStale(t *testing.T) {
	db := dbtest.Of(t, spvtest.Files{"a.foz": foz.Archive(recordedEntries[1])})
	dir := spvtest.Files{"a.foz": foz.Archive(recordedEntries...)}.Write(t, db.Beside("shaders"))
	_, err := db.Open().CheckFresh(t.Context())
	require.ErrorAs(t, err, new(*ledger.StaleError))

	assert.Equal(t, 1, db.Ingest(ingest.Options{}, dir).Changed)
	expectRecorded(db, "a.foz")
	_, err = db.Open().CheckFresh(t.Context())
	assert.NoError(t, err)
}

func TestADamagedRecordLosesOnlyItself(t *testing.T) {
	const padding = `"version":6,"note":"long enough not to be taken for a side file"`
	flipped := foz.Compute(1, 1, foz.Stage(32, 1))
	flipped[len(flipped)-9]++
	cut := foz.Compute(9, 1, foz.Stage(32, 1))
	damaged := []foz.Entry{
		flipped,
		foz.Raw(7, 2, "{"+padding),
		foz.Raw(7, 3, "{"+padding+"}"),
		foz.Compute(4, 1, foz.Stage(3, 1)),
		foz.Compute(5, 1, foz.Stage(32, 1, `"specializationInfo":{"dataSize":8,"data":"AAAA"}`)),
		foz.Graphics(6, 1, `"stages":7`),
		foz.Graphics(7, 1),
		foz.Raw(5, 8, "{"+padding), // a render pass, which nothing needs
	}
	db := dbtest.Of(t, spvtest.Files{"a.foz": foz.Archive(slices.Concat(damaged, recordedEntries, []foz.Entry{cut[:len(cut)-9]})...)})
	expectRecorded(db, "a.foz")
	db.Expect(`SELECT count(*), min(path) FROM files WHERE error LIKE 'the record of this % pipeline is damaged: %'`,
		"7|a.foz!/compute-pipeline-0000000000000001")
}
