package spvparse_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

const preamble = "OpCapability Shader; OpMemoryModel Logical GLSL450\n"

func parse(t *testing.T, data []byte) *spv.Module {
	t.Helper()
	m, err := spv.Parse(data)
	require.NoError(t, err)
	return m
}

func first(t *testing.T, m *spv.Module, op spv.Opcode) *spv.Instruction {
	t.Helper()
	i := slices.IndexFunc(m.Instructions, func(in spv.Instruction) bool { return in.Opcode == op })
	require.GreaterOrEqual(t, i, 0, "no %v", op)
	return &m.Instructions[i]
}

func withWord(data []byte, index int, word uint32) []byte {
	data = slices.Clone(data)
	binary.LittleEndian.PutUint32(data[4*index:], word)
	return data
}

func TestOperandsFollowTheGrammar(t *testing.T) {
	for _, c := range []struct {
		text string
		op   spv.Opcode
		want []string // kind and value; ids by kind alone
	}{
		{"OpSwitch %u64(1) %a 4294967301 %b", spv.OpSwitch, []string{"IdRef", "IdRef", "LiteralInteger 4294967301", "IdRef"}},
		{"OpSwitch %i16(1) %a -3 %b 7 %c", spv.OpSwitch, []string{"IdRef", "IdRef", "LiteralInteger -3", "IdRef", "LiteralInteger 7", "IdRef"}},
		{"%_ = OpImageFetch %f32 %a %b Lod|ConstOffset %c %d", spv.OpImageFetch, []string{"IdRef", "IdRef", "ImageOperands Lod|ConstOffset", "IdRef", "IdRef"}},
		{"OpCopyMemory %a %b Volatile|Aligned 16 Aligned 4", spv.OpCopyMemory, []string{"IdRef", "IdRef", "MemoryAccess Volatile|Aligned", "LiteralInteger 16", "MemoryAccess Aligned", "LiteralInteger 4"}},
		{"%_ = OpSpecConstantOp %u32 CompositeExtract %a 2 1", spv.OpSpecConstantOp, []string{"LiteralSpecConstantOpInteger OpCompositeExtract", "IdRef", "LiteralInteger 2", "LiteralInteger 1"}},
		{`%cl = OpExtInstImport "OpenCL.std"; %_ = OpExtInst %f32 %cl vloadn %a %b 4`, spv.OpExtInst, []string{"IdRef", "LiteralExtInstInteger vloadn", "IdRef", "IdRef", "LiteralInteger 4"}},
		{"OpControlBarrier %a %b %c", spv.OpControlBarrier, []string{"IdScope", "IdScope", "IdMemorySemantics"}},
		{`OpDecorate %a LinkageAttributes "four" Export`, spv.OpDecorate, []string{"IdRef", "Decoration LinkageAttributes", "LiteralString four", "LinkageType Export"}},
	} {
		m := parse(t, spvtest.Compute(c.text))
		var got []string
		for op := range first(t, m, c.op).Arguments().All() {
			if op.Kind().IsID() {
				got = append(got, op.Kind().String())
			} else {
				got = append(got, fmt.Sprint(op.Kind(), " ", op))
			}
		}
		assert.Equal(t, c.want, got, c.text)
		assert.False(t, m.HasUnknown, c.text)
	}
}

func TestTypedFormAndResultTypes(t *testing.T) {
	m := parse(t, spvtest.Read(t, spvtest.Repo("testdata/cases/wide_literals.spv")))
	in := first(t, m, spv.OpSwitch)
	typed := in.Typed().(spv.InstSwitch)
	assert.Len(t, in.Words(), 9)
	assert.Equal(t, []spv.ID{2, 17}, []spv.ID{typed.Selector, typed.Default})
	assert.Equal(t, "[{5 %18} {4294967301 %19}]", fmt.Sprint(typed.Target))
	selector, _ := m.NumberType(m.TypeOf(typed.Selector))
	assert.Equal(t, spv.NumberType{Width: 64}, selector)
	assert.Zero(t, m.TypeOf(typed.Default), "a label has no type")
}

func TestByteOrdersDecodeAlike(t *testing.T) {
	little := parse(t, spvtest.Read(t, spvtest.Repo("testdata/shaders/mesh.frag.spv")))
	big := parse(t, spvtest.Bytes(little.Words(), binary.BigEndian))
	assert.True(t, big.BigEndian)
	assert.False(t, little.BigEndian)
	assert.Equal(t, disassemble(t, little, true), disassemble(t, big, true))
}

func TestWhatIsNewerThanTheTablesKeepsItsWords(t *testing.T) {
	for text, want := range map[string]string{
		"60000 7 8":                  "!0x0003ea60 !0x00000007 !0x00000008",
		"OpCapability 999999":        "OpCapability !0x000f423f",
		"OpDecorate %main 99999 1 2": "OpDecorate %1 !0x0001869f !0x00000001 !0x00000002",
		`%s = OpExtInstImport "Vendor.future"; %_ = OpExtInst %void %s 3 9`:  "3 !0x00000009",
		`%s = OpExtInstImport "GLSL.std.450"; %_ = OpExtInst %void %s 900 9`: "900 !0x00000009",
	} {
		m := parse(t, spvtest.Compute(text))
		assert.True(t, m.HasUnknown, text)
		assert.Regexp(t, `(?m)`+idsAsAny.Replace(want)+`$`, disassemble(t, m, true), text)
	}
}

func TestMalformedModulesSayWhereAndWhy(t *testing.T) {
	good := spvtest.Assemble(preamble)
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "word 0: no SPIR-V magic number"},
		{good[:12], "word 3: cut off inside the header"},
		{good[:len(good)-1], "word 9: cut off or padded: 39 bytes is not a whole number of words"},
		{good[:len(good)-4], "word 7: cut off: instruction 1 (OpMemoryModel) needs 3 words and 2 remain"},
		{good[:28], "word 7: cut off or damaged: no OpMemoryModel"},
		{withWord(good, 1, 0xdeadbeef), "word 1: 0xdeadbeef is not a SPIR-V version"},
		{withWord(good, 7, 0), "word 7: instruction 1 has a word count of 0"},
		{spvtest.Assemble(preamble + "OpCapability Shader 1"), "1 words are left after its last operand"},
		{spvtest.Assemble(preamble + "OpStore %a"), "it ends before its IdRef operand"},
		{spvtest.Assemble(preamble + "OpExtension !0x41414141"), "its string has no terminating zero"},
		{spvtest.Assemble(preamble + "%a = OpTypeBool; %a = OpTypeVoid"), "%1 is defined twice"},
		{spvtest.Assemble(preamble + "%a = OpConstant %u64 !1"), "needs 2 words and 1 remain"},
		{spvtest.Assemble(preamble + "%a = OpConstant %bool !1"), "is not a number type"},
		{spvtest.Assemble(preamble + "%a = OpExtInst %f32 %set 1"), "is not an imported instruction set"},
		{spvtest.Assemble(preamble + `OpEntryPoint Vertex %main "main"`), "word 10: cut off or damaged: entry point %1 is never defined"},
		{spvtest.Assemble(preamble + "%f = OpFunction %void None %fn<>"), "is never closed"},
		{spvtest.Compute("%_ = OpFunctionCall %void %absent"), "called function"},
	} {
		_, err := spv.Parse(c.data)
		var located *spv.Error
		if assert.ErrorAs(t, err, &located, c.want) {
			assert.Contains(t, located.Error(), c.want)
		}
	}
}

func TestNoCutOfAShaderWithAnEntryPointParses(t *testing.T) {
	data := spvtest.Read(t, spvtest.Repo("testdata/shaders/mesh.frag.spv"))
	entry := first(t, parse(t, data), spv.OpEntryPoint)
	for length := range len(data) {
		if length != 4*entry.Offset() { // up to here, it is a whole module with nothing in it
			_, err := spv.Parse(data[:length])
			require.Error(t, err, "cut to %d bytes", length)
		}
	}
}

func TestAGraphModuleNeedsNoFunction(t *testing.T) {
	m := parse(t, spvtest.Assemble(preamble+`%t = OpTypeGraphARM 0; OpGraphEntryPointARM %g "main"; %g = OpGraphARM %t; OpGraphEndARM`))
	assert.Equal(t, spv.OpGraphEndARM, m.Instructions[len(m.Instructions)-1].Opcode)
}

func TestTheIDBoundDecidesNoAllocation(t *testing.T) {
	data := withWord(spvtest.Assemble(preamble+"%a = OpTypeBool"), 3, math.MaxUint32)
	data = withWord(data, len(data)/4-1, math.MaxUint32-1)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	m := parse(t, data)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
	assert.Equal(t, spv.OpTypeBool, m.Def(math.MaxUint32-1).Opcode)
}

func TestTables(t *testing.T) {
	fetch := spv.OpImageFetch.Spec()
	assert.Equal(t, spv.ClassImage, fetch.Class)
	assert.Equal(t, spv.OperandSpec{Kind: spv.KindImageOperands, Quantifier: spv.Optional}, fetch.Operands[4])
	assert.Equal(t, "1.6", spv.OpTerminateInvocation.Spec().Version.String())
	assert.Equal(t, []string{"SPV_KHR_terminate_invocation"}, spv.OpTerminateInvocation.Spec().Extensions)
	assert.Equal(t, "StorageBuffer16BitAccess", spv.KindCapability.Lookup("storageuniformbufferblock16").Name)
	assert.Equal(t, "Khronos Glslang Reference Front End", spv.Generator(8).String())
	assert.Equal(t, "Bias|1073741824", spv.KindImageOperands.Format(1<<30|1))
	for op := range spv.Opcodes() {
		require.EqualValues(t, op, op.Spec().Number)
	}
}

func BenchmarkParse(b *testing.B) {
	data := spvtest.Read(b, spvtest.Repo("testdata/shaders/mesh.frag.spv"))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		if _, err := spv.Parse(data); err != nil {
			b.Fatal(err)
		}
	}
}
