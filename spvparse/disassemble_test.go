package spvparse_test

import (
	"encoding/binary"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

var idsAsAny = strings.NewReplacer("%1", `%\d+`)

func disassemble(t *testing.T, m *spv.Module, raw bool) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, m.Disassemble(&text, spv.DisassembleOptions{RawIDs: raw}))
	return text.String()
}

func TestNumbers(t *testing.T) {
	for constant, want := range map[string][2]string{ // as a value, and in assembly
		"i8(-128)":                  {"-128", "-128"},
		"u64(18446744073709551615)": {"18446744073709551615", "18446744073709551615"},
		"f32(0.1)":                  {"0.1", "0.100000001"},
		"f32(0x80000000)":           {"-0", "-0"},
		"f32(0x7fc00001)":           {"NaN", "0x1.800002p+128"},
		"f32(0x00000001)":           {"1e-45", "0x1p-149"},
		"f16(0x2e66)":               {"0.0999755859375", "0x1.998p-4"},
		"f16(0xfc00)":               {"-Inf", "-0x1p+16"},
		"f64(0.1)":                  {"0.1", "0.10000000000000001"},
	} {
		in := first(t, parse(t, spvtest.Compute("OpStore %a %"+constant)), spv.OpConstant)
		words := strings.Fields(in.String())
		assert.Equal(t, want, [2]string{in.Typed().(spv.InstConstant).Value.String(), words[len(words)-1]}, constant)
	}
}

func TestFriendlyNamesAreUniqueAndSafe(t *testing.T) {
	text := disassemble(t, parse(t, spvtest.Compute(
		spvtest.Use("_a", "Private", "vec4<f32>"), spvtest.Use("_b", "Private", "vec4<f32>"), spvtest.Use("_c", "Private", "vec4<f32>"),
		`OpName %_a "12"; OpName %_b "12"; OpName %_c "\x1b[2J"`)), false)
	assert.Contains(t, text, "%_12 = OpVariable %_ptr_Private_v4float Private")
	assert.Contains(t, text, "%_12_0 = OpVariable")
	assert.Contains(t, text, "OpName %__2J !0x4a325b1b !0x00000000")
}

var commentLine = regexp.MustCompile(`(?m)^\s*;.*$`)

func meaningOf(assembly string) string {
	return strings.Join(strings.Fields(commentLine.ReplaceAllString(assembly, "")), " ")
}

func TestDisassemblyAgreesWithSPIRVTools(t *testing.T) {
	spvtest.EachOutsideModule(t, func(t *testing.T, path string) {
		m := parse(t, spvtest.Read(t, path))
		theirs, ours := meaningOf(spvtest.Run(t, "", "spirv-dis", "--raw-id", path)), meaningOf(disassemble(t, m, true))
		if theirs != ours {
			at := 0
			for at < min(len(ours), len(theirs)) && ours[at] == theirs[at] {
				at++
			}
			t.Errorf("%s:\n  ours: %.120s\ntheirs: %.120s", path, ours[max(0, at-60):], theirs[max(0, at-60):])
		}

		assembler := exec.Command(spvtest.Peer(t, "spirv-as"), "--target-env", "spv"+m.Version.String(), "-o", "-", "-")
		assembler.Stdin = strings.NewReader(disassemble(t, m, false))
		again, err := assembler.CombinedOutput()
		if assert.NoError(t, err, "%s: %.300s", path, again) {
			assert.Len(t, again, len(spvtest.Bytes(m.Words(), binary.LittleEndian)), path)
		}
	})
}
