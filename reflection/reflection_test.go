package reflection_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/reflection"
)

const none = reflection.None

func reflected(t testing.TB, spirv []byte) *reflection.Module {
	t.Helper()
	m, err := reflection.Reflect(spirv)
	require.NoError(t, err)
	return m
}

func TestResources(t *testing.T) {
	m := reflected(t, Compute(
		"%width = OpSpecConstant %u32 8; OpDecorate %width SpecId 3; OpExecutionModeId %main LocalSizeId %width %u32(2) %u32(1)",
		"%fast = OpSpecConstantTrue %bool; OpDecorate %fast SpecId 4",
		Declare("textures", "UniformConstant", "array<texture<2D>>"), At("textures", 1, 0),
		Struct("Light", "range f32 4"), "OpDecorate %array<Light> ArrayStride 16",
		Block("Scene", "view mat2x2<f32> 0, RowMajor, MatrixStride 16", "lights array<Light> 32"),
		Use("scene", "StorageBuffer", "Scene"), At("scene", 0, 2),
		Block("Push", "time f32 16"), Use("push", "PushConstant", "Push")))

	scene := &reflection.Binding{
		Name: "scene", TypeName: "Scene", Set: 0, Binding: 2, DescriptorType: "STORAGE_BUFFER", Count: 1, Size: 32, Used: true,
		Members: []reflection.Member{
			{Name: "view", Type: "mat2x2<f32>", Size: 32, ArrayStride: none, MatrixStride: 16, RowMajor: true, Used: true},
			{Name: "lights", Type: "array<Light>", Offset: 32, Size: none, ArrayStride: 16, MatrixStride: none, Used: true,
				Members: []reflection.Member{{Name: "range", Type: "f32", Offset: 36, Size: 4, ArrayStride: none, MatrixStride: none, Used: true}}},
		},
	}
	textures := &reflection.Binding{Name: "textures", Set: 1, DescriptorType: "SAMPLED_IMAGE", Count: none, Size: none}
	assert.Equal(t, []*reflection.Binding{scene, textures}, m.Bindings)
	assert.Equal(t, []reflection.SpecConstant{
		{Name: "width", Type: "u32", ID: 3, Size: 4, Default: "8"}, {Type: "bool", ID: 4, Size: 4, Default: "true"},
	}, m.SpecConstants)
	entry := m.EntryPoints[0]
	assert.Equal(t, "GLCompute", entry.Stage)
	assert.Equal(t, [3]int{8, 2, 1}, entry.WorkgroupSize)
	assert.Equal(t, []*reflection.Binding{scene}, entry.Bindings)
	assert.Equal(t, [2]int{16, 4}, [2]int{entry.PushConstants[0].Offset, entry.PushConstants[0].Size})
	assert.Empty(t, m.Incomplete)
}

func TestWhatCannotBeReadIsSaid(t *testing.T) {
	module := Compute()
	_, err := reflection.Reflect(module[:len(module)-4])
	require.ErrorContains(t, err, "cut off")
	assert.Contains(t, reflected(t, Compute("60000 !3")).Incomplete, "newer than the tables")
}

// Rebind starts from fresh memory, and Reflect from that of the module before.
func TestNoModuleLeavesATrace(t *testing.T) {
	paths := Modules(t, Repo("testdata"), 1)
	var want, got []*reflection.Module
	for _, path := range paths {
		spirv := Read(t, path)
		_, err := reflection.Rebind(spirv, func(m *reflection.Module) { want = append(want, m) })
		if err == nil {
			got = append(got, reflected(t, spirv))
			_, _ = reflection.Reflect(spirv[:len(spirv)/8*4])
		}
	}
	require.Greater(t, len(got), 10)
	assert.Equal(t, want, got)
}

func FuzzReflectAndRebind(f *testing.F) {
	f.Add(grouped)
	f.Add(Read(f, Repo("testdata/shaders/mesh.frag.spv")))
	f.Fuzz(func(t *testing.T, spirv []byte) {
		if same, err := reflection.Rebind(spirv, func(*reflection.Module) {}); err == nil {
			require.Equal(t, spirv, same)
		}
		_, _ = reflection.Rebind(spirv, shift) // which may refuse, and must not panic
	})
}

// BenchmarkCorpus reflects every file of SPIRV-Database on one thread; with -cpu 1, that thread also collects the garbage.
func BenchmarkCorpus(b *testing.B) { benchmarkFolder(b, Corpus(b)) }

func BenchmarkSamples(b *testing.B) { benchmarkFolder(b, Samples(b)) }

func benchmarkFolder(b *testing.B, dir string) {
	var modules [][]byte
	size := 0
	for _, path := range Modules(b, dir, 1) {
		modules = append(modules, Read(b, path))
		size += len(modules[len(modules)-1])
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	reflected := 0
	for b.Loop() {
		reflected = 0
		for _, spirv := range modules {
			if _, err := reflection.Reflect(spirv); err == nil {
				reflected++
			}
		}
	}
	b.ReportMetric(float64(reflected), "reflected")
	b.ReportMetric(float64(len(modules)), "files")
}
