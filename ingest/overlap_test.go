package ingest_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestAnArchiveThatWasReadWithoutItsPipelinesMergesWithItself(t *testing.T) {
	source := func(pipelines ...foz.Entry) ingest.Source {
		archive := foz.Archive(append(pipelines, foz.Module(1, shader(1)))...)
		return ingest.Source{Path: fromAnotherMachine(t, spvtest.Files{"a.foz": archive}).Path}
	}
	const compute = 32
	asFormat1, whole := source(), source(foz.Compute(2, 0, foz.Stage(compute, 1)))
	for _, sources := range [][]ingest.Source{{asFormat1, whole}, {whole, asFormat1}} {
		all := dbtest.New(t)
		_, err := ingest.Merge(t.Context(), all.Path, sources, ingest.Options{})
		require.NoError(t, err)
		all.Expect(`SELECT (SELECT count(*) FROM files), (SELECT count(*) FROM pipelines)`, "1|1")
	}
	other := source(foz.Compute(3, 0, foz.Stage(compute, 1)))
	_, err := ingest.Merge(t.Context(), whole.Path, []ingest.Source{other}, ingest.Options{})
	require.ErrorContains(t, err, "has other content")
}
