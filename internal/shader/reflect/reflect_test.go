package reflect_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

func parse(t testing.TB, data []byte) *spv.Module {
	t.Helper()
	m, err := spv.Parse(data)
	require.NoError(t, err)
	return m
}

func reflected(t testing.TB, data []byte) *reflect.Module {
	t.Helper()
	m := new(reflect.Module)
	require.NoError(t, m.Reflect(parse(t, data), reflect.DefaultLimits))
	return m
}

func nestedStructs(depth, members int) []byte {
	text := []string{spvtest.Struct("S0", "x f32 0")}
	for i := 1; i < depth; i++ {
		var fields []string
		for j := range members {
			fields = append(fields, fmt.Sprintf("m%d S%d %d", j, i-1, 16*j))
		}
		text = append(text, spvtest.Struct(fmt.Sprint("S", i), fields...))
	}
	return spvtest.Compute(append(text, spvtest.Use("v", "StorageBuffer", fmt.Sprint("S", depth-1)))...)
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		module  []byte
		limits  reflect.Limits
		refusal string
	}{
		{nestedStructs(10, 1), reflect.Limits{TypeDepth: 10, Members: 10}, ""},
		{nestedStructs(10, 1), reflect.Limits{TypeDepth: 9, Members: 10}, "--max-type-depth"},
		{nestedStructs(10, 1), reflect.Limits{TypeDepth: 10, Members: 9}, "--max-members"},
		{nestedStructs(1000, 1), reflect.DefaultLimits, ""},
		{nestedStructs(200, 2), reflect.DefaultLimits, "--max-members"}, // 2^200 members
	} {
		if err := new(reflect.Module).Reflect(parse(t, c.module), c.limits); c.refusal == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.refusal)
		}
	}
}

func callChain(depth int) []byte {
	text := []string{spvtest.Block("B", "x f32 0"), spvtest.Function("f0x", spvtest.Use("v", "StorageBuffer", "B"))}
	for i := 1; i <= depth; i++ {
		text = append(text, spvtest.Function(fmt.Sprintf("f%dx", i), fmt.Sprintf("%%_ = OpFunctionCall %%void %%f%dx", i-1)))
	}
	return spvtest.Compute(append(text, fmt.Sprintf("%%_ = OpFunctionCall %%void %%f%dx", depth))...)
}

func sharedStructs(depth int) []byte {
	text := []string{spvtest.Struct("S0", "x f32")}
	for i := 1; i <= depth; i++ {
		text = append(text, spvtest.Struct(fmt.Sprint("S", i), fmt.Sprint("a S", i-1), fmt.Sprint("b S", i-1)))
	}
	return spvtest.Compute(append(text, spvtest.Use("v", "Private", fmt.Sprint("S", depth)))...)
}

func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryGrowsInStepWithTheInput(t *testing.T) {
	for name, c := range map[string]struct {
		build func(int) []byte
		size  int
	}{"call chain": {callChain, 2000}, "shared structs": {sharedStructs, 100}} {
		cost := func(data []byte) uint64 {
			return allocated(func() {
				m := reflected(t, data)
				require.Len(t, m.EntryPoints[0].Variables, 1)
				needs.Of(m, needs.CapabilityUses(m))
			})
		}
		assert.Less(t, cost(c.build(10*c.size)), 20*cost(c.build(c.size)), name)
	}
}

func BenchmarkReflect(b *testing.B) {
	for name, data := range map[string][]byte{
		"shader":             spvtest.Read(b, spvtest.Repo("testdata/shaders/mesh.frag.spv")),
		"call chain 10000":   callChain(10_000),
		"call chain 100000":  callChain(100_000),
		"shared structs 100": sharedStructs(100),
		"shared structs 999": sharedStructs(999),
	} {
		b.Run(name, func(b *testing.B) {
			parsed := parse(b, data)
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if err := new(reflect.Module).Reflect(parsed, reflect.DefaultLimits); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
