package specialize_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/specialize"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var tiled = spvtest.Compute(`%width = OpSpecConstant %i32 8; OpDecorate %width SpecId 0
	%wide = OpSpecConstantFalse %bool; OpDecorate %wide SpecId 7
	%factor = OpSpecConstantOp %i32 Select %wide %i32(4) %i32(1)
	%length = OpSpecConstantOp %i32 IMul %width %factor; %Tile = OpTypeArray %f32 %length
	OpExecutionModeId %main LocalSizeId %width %u32(1) %u32(1)`, spvtest.Use("tile", "Workgroup", "Tile"))

func open(t *testing.T, data []byte) *analysis.Unit {
	t.Helper()
	u, err := analysis.Accept(data, reflect.DefaultLimits)
	require.NoError(t, err)
	return u
}

func settings(t *testing.T, texts ...string) *specialize.Settings {
	t.Helper()
	s := &specialize.Settings{}
	for _, text := range texts {
		require.NoError(t, s.Add(text))
	}
	return s
}

func applied(t *testing.T, u *analysis.Unit, texts ...string) (*analysis.Unit, *reflect.Module) {
	t.Helper()
	u, err := settings(t, texts...).Apply(u)
	require.NoError(t, err)
	m, err := u.Reflection()
	require.NoError(t, err)
	return u, m
}

func TestSizesFollowTheValues(t *testing.T) {
	for _, data := range [][]byte{tiled, spvtest.Bytes(open(t, tiled).Words(), binary.BigEndian)} {
		original := open(t, data)
		partly, m := applied(t, original, "width=64")
		e := m.EntryPoints[0]
		assert.EqualValues(t, 64, e.LocalSize[0].V)
		assert.EqualValues(t, 256, e.Shared.Least.V)
		assert.False(t, e.LocalSizeIsDefault)
		assert.True(t, e.Shared.IsDefault, "the Boolean keeps its default")

		wholly, m := applied(t, partly, "7=true")
		assert.EqualValues(t, 1024, m.EntryPoints[0].Shared.Least.V)
		list, err := wholly.Needs()
		require.NoError(t, err)
		assert.False(t, slices.ContainsFunc(list, func(n needs.Need) bool { return n.IsDefault }))
		assert.Equal(t, original.Hash(), wholly.Hash())
		assert.Len(t, wholly.Instructions, len(original.Instructions))

		same, m := applied(t, original, "9=1")
		assert.Same(t, original, same)
		assert.EqualValues(t, 8, m.EntryPoints[0].LocalSize[0].V)
	}
}

func TestTextIsReadByType(t *testing.T) {
	for _, c := range []struct{ typ, text, want string }{
		{"i8", "-128", "-128"}, {"i8", "128", ""}, {"u8", "255", "255"}, {"u32", "-1", ""}, {"u32", "0x10", "16"},
		{"u32", "010", "10"}, {"i32", "1.5", ""}, {"u64", "18446744073709551615", "18446744073709551615"}, {"i64", "-5", "-5"},
		{"f32", "0.1", "0.1"}, {"f32", "1e39", ""}, {"f64", "1e39", "1e+39"}, {"f32", "true", ""},
		{"f16", "-1.5", "-1.5"}, {"f16", "2049", "2048"}, {"f16", "2051", "2052"}, {"f16", "70000", ""}, {"f16", "0", "0"},
	} {
		u := open(t, spvtest.Compute("%c = OpSpecConstant %"+c.typ+" 1; OpDecorate %c SpecId 3"))
		if c.want == "" {
			_, err := settings(t, "c="+c.text).Apply(u)
			require.ErrorContains(t, err, "c (specialization constant 3) is of type "+c.typ, c)
			continue
		}
		_, m := applied(t, u, "3="+c.text)
		got, _ := m.SpecConstants()[0].Number()
		assert.Equal(t, c.want, got.String(), c)
	}
}

func TestMistakes(t *testing.T) {
	for want, texts := range map[string][]string{
		"0=0: an array of f32 has a length of 0":   {"0=0"},
		"0=-2: an array of f32 has a length of -2": {"0=-2"},
		"give true or false":                       {"7=2"},
		"width=5: 0=4 gives width":                 {"0=4", "width=5"},
	} {
		_, err := settings(t, texts...).Apply(open(t, tiled))
		require.ErrorContains(t, err, want)
		require.ErrorAs(t, err, new(*specialize.ValueError))
	}
	require.ErrorContains(t, settings(t, "1=1").Add("01=2"), "twice")
	require.ErrorContains(t, settings(t).Add("64"), "ID=VALUE")

	_, err := open(t, tiled).Specialize(reflect.Specialization{0: {1, 0}})
	assert.ErrorContains(t, err, "of 4 bytes, and is given 2")
}

func TestUnmatched(t *testing.T) {
	s := settings(t, "0=4", "widht=4", "5=1")
	for _, data := range [][]byte{tiled, spvtest.Compute()} {
		_, err := s.Apply(open(t, data))
		require.NoError(t, err)
	}
	assert.EqualError(t, s.Unmatched(), "no module has a specialization constant widht; did you mean width?\n"+
		"no module has a specialization constant 5; there are 0, 7, width")
}
