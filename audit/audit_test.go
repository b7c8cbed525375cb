package audit_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/audit"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

type check func(audit.Options, ...audit.Shader) ([]audit.Finding, error)

var checks = map[string]check{"Modules": audit.Modules, "Pipeline": audit.Pipeline}

func TestSpecializationDecidesTheVerdict(t *testing.T) {
	targets, err := audit.LoadTargets("vulkan-1.3")
	require.NoError(t, err)
	deep := audit.Shader{SPIRV: Compute("%z = OpSpecConstant %u32 100; OpDecorate %z SpecId 0; OpExecutionModeId %main LocalSizeId %u32(1) %u32(1) %z")}
	for name, check := range checks {
		findings, err := check(audit.Options{Targets: targets}, deep)
		require.NoError(t, err, name)
		require.Len(t, findings, 1, name)
		assert.Equal(t, int64(100), *findings[0].Actual, name)

		findings, err = check(audit.Options{Targets: targets, Specialization: map[string]string{"0": "64"}}, deep)
		require.NoError(t, err, name)
		assert.Empty(t, findings, name)

		_, err = check(audit.Options{Specialization: map[string]string{"7": "64"}}, deep)
		assert.ErrorContains(t, err, "7", name)
	}
}

func TestHazardsAreFoundOnRequest(t *testing.T) {
	blur := audit.Shader{Name: "blur", SPIRV: Read(t, Repo("testdata/hazards/blur.comp.spv"))}
	for name, check := range checks {
		findings, err := check(audit.Options{}, blur)
		require.NoError(t, err, name)
		assert.Empty(t, findings, name)

		findings, err = check(audit.Options{Lint: true}, blur)
		require.NoError(t, err, name)
		require.Len(t, findings, 1, name)
		assert.Regexp(t, `blur.comp:\d+: error: .* \[divergent-barrier\]$`, findings[0].String(), name)
	}
}

func TestWhatCannotBeCheckedDoesNotPass(t *testing.T) {
	for name, check := range checks {
		_, err := check(audit.Options{})
		require.ErrorContains(t, err, "no shader", name)
		_, err = check(audit.Options{}, audit.Shader{Name: "notes.txt", SPIRV: []byte("some words, and no more")})
		require.ErrorContains(t, err, "notes.txt: ", name)
		_, err = check(audit.Options{Targets: make([]audit.Target, 1)}, audit.Shader{SPIRV: Compute()})
		require.ErrorContains(t, err, "LoadTargets", name)
		_, err = check(audit.Options{}, audit.Shader{Name: "a", SPIRV: Compute()}, audit.Shader{Name: "a", SPIRV: Compute("OpNop")})
		require.ErrorContains(t, err, "two different shaders", name)

		findings, err := check(audit.Options{}, audit.Shader{SPIRV: Compute("60000")})
		require.NoError(t, err, name)
		assert.False(t, audit.Passed(findings), name)
	}
}

func TestTargetsCanBeShared(t *testing.T) {
	targets, err := audit.LoadTargets("android-2022")
	require.NoError(t, err)
	shader := audit.Shader{SPIRV: Compute("OpCapability Float64")}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			findings, err := audit.Modules(audit.Options{Targets: targets}, shader)
			assert.Len(t, findings, 1, err)
		})
	}
	group.Wait()
}

func TestTheLibrariesDoNotImportSQLite(t *testing.T) {
	Peer(t, "go")
	imports := strings.Fields(Run(t, Repo(""), "go", "list", "-deps", "./audit", "./reflection"))
	require.Contains(t, imports, "github.com/spvdb/spvdb/spvparse")
	for _, name := range imports {
		assert.NotRegexp(t, "sqlite|sqlx", name)
	}
}
