package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/requirements"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	foz "github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/verdict"
)

func tooLargeByDefault() []byte {
	return spvtest.Compute(
		"%n = OpSpecConstant %u32 100000; OpDecorate %n SpecId 0; %list = OpTypeArray %f32 %n", spvtest.Use("s", "Workgroup", "list"))
}

func failingFiles(r *verdict.Result) (paths []string) {
	for _, f := range r.Findings {
		paths = append(paths, f.Path)
	}
	return paths
}

func TestADeclaredPipelineExcusesNoCopy(t *testing.T) {
	db := dbtest.Of(t, spvtest.Files{"own.spv": tooLargeByDefault(), "copy.spv": tooLargeByDefault()})
	const text = "profiles = ['vulkan-1.0']\n[[pipeline]]\nstages = ['own.spv']\nspecialization = { 0 = 64 }\n"
	spvtest.Files{"spvdb.toml": []byte(text)}.Write(t, db.Beside(""))
	p, err := policy.Load(db.Beside("spvdb.toml"))
	require.NoError(t, err)
	c, err := check.Prepare(check.Request{Families: finding.AuditRules, Policy: p})
	require.NoError(t, err)
	result, err := c.Run(t.Context(), corpus.Corpus{Reader: db.Open()})
	require.NoError(t, err)
	assert.Equal(t, []string{"copy.spv"}, failingFiles(result))
}

func TestARecordedPipelineExcusesNoCopy(t *testing.T) {
	module := foz.Module(1, tooLargeByDefault())
	pipeline := foz.Compute(1, 0, foz.Stage(computeBit, 1, foz.Specialized(64)))
	db := dbtest.Of(t, spvtest.Files{"own.foz": foz.Archive(module, pipeline), "copy.spv": tooLargeByDefault()})
	assert.Equal(t, []string{"copy.spv"}, failingFiles(audited(t, db, "vulkan-1.0")))

	least, err := requirements.Of(t.Context(), corpus.Corpus{Reader: db.Open()}, &check.Inspector{})
	require.NoError(t, err)
	require.Len(t, least.Limits, 1)
	assert.Equal(t, 1, least.Limits[0].Shaders)
}
