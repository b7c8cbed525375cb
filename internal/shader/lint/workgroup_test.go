package lint_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var workgroupRules = []string{"divergent-barrier", "shared-race", "uninitialized-shared", "out-of-bounds"}

var verdictMark = regexp.MustCompile(`// ((?:error|warning) [a-z-]+)(?:: (.*))?$`)

func TestWorkgroupTrials(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/workgroup.txtar")
	require.NoError(t, err)
	for _, file := range archive.Files[1:] {
		s := shader{"workgroup", file.Name, string(archive.Files[0].Data) + string(file.Data)}
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			var want []string
			witnesses := map[int]string{}
			for i, line := range strings.Split(s.text, "\n") {
				if match := verdictMark.FindStringSubmatch(line); match != nil {
					want, witnesses[i+1] = append(want, fmt.Sprint(match[1], " ", i+1)), match[2]
				}
			}
			plain := s.compiled(t, "", "-g")
			for _, module := range []string{plain, s.optimised(t, plain)} {
				var got []string
				for _, h := range hazardsOf(t, spvtest.Read(t, module)) {
					if !slices.Contains(workgroupRules, h.Rule.Name) {
						continue
					}
					got = append(got, fmt.Sprint(h.Severity, " ", h.Rule.Name, " ", h.SourceLine))
					if witness := witnesses[h.SourceLine]; witness != "" && module == plain {
						assert.Equal(t, witness, h.Witness)
					}
				}
				assert.ElementsMatch(t, want, got, filepath.Base(module))
			}
		})
	}
}

func TestAGivenConstantDecidesItsSwitch(t *testing.T) {
	u, err := analysis.Open(spvtest.Read(t, shader{"workgroup", "cases.comp", `#version 460
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint MODE = 1;
void main() {
    switch (MODE) {
    case 1: if (gl_LocalInvocationIndex < 8) barrier(); break;
    case 2: barrier(); break;
    }
}
`}.compiled(t, "", "-g")))
	require.NoError(t, err)
	for mode, want := range map[byte]int{1: 1, 2: 0} {
		given, err := u.Specialize(reflect.Specialization{0: {mode, 0, 0, 0}})
		require.NoError(t, err)
		program, err := given.Flow()
		require.NoError(t, err)
		assert.Equal(t, mode == 1, program.Functions[0].Blocks[1].Live)
		hazards, err := given.Hazards()
		require.NoError(t, err)
		assert.Len(t, hazards, want)
	}
}

func TestFillingACooperativeMatrixDoesNotReadIt(t *testing.T) {
	s := shader{"workgroup", "matrices.comp", `#version 460
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_NV_cooperative_matrix2 : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data { float v[]; };
float fill(const in uint row, const in uint column, const in float old) { return v[row]; }
float scale(const in uint row, const in uint column, const in float old) { return v[row] * old; }
void main() {
    tensorLayoutNV<2> plan = setTensorLayoutDimensionNV(createTensorLayoutNV(2), 32, 32);
    coopmat<float, gl_ScopeWorkgroup, 32, 32, gl_MatrixUseAccumulator> loaded, filled, scaled;
    coopMatLoadTensorNV(loaded, v, 0, plan);
    coopMatPerElementNV(filled, filled, fill);
    coopMatPerElementNV(scaled, scaled, scale);
    coopMatStoreTensorNV(loaded + filled + scaled, v, 1024, plan);
}
`}
	assert.Equal(t, []string{"uninitialized-read 14"}, rulesAndLines(t, s.compiled(t, "", "-g", "--target-env", "spirv1.6")))
}

func TestSharedTwinsOfTheRulesOnWorkgroupsAndRanges(t *testing.T) {
	dir := spvtest.Shared(t, "hazards/more")
	tried := 0
	for _, row := range spvtest.Table(t, filepath.Join(dir, "expected.tsv")) {
		cells := strings.Split(row, "|")
		tried++
		for _, suffix := range []string{".spv", ".opt.spv"} {
			assert.Equal(t, []string{cells[1] + " " + cells[3]}, rulesAndLines(t, filepath.Join(dir, cells[0]+".bad"+suffix)), cells[0])
			assert.Empty(t, rulesAndLines(t, filepath.Join(dir, cells[0]+".good"+suffix)), cells[0])
		}
	}
	assert.Equal(t, 17, tried)
}
