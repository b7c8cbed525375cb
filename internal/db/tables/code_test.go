package tables_test

import (
	"testing"

	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestInstructionsAndOperands(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute(`%glsl = OpExtInstImport "GLSL.std.450"; OpSourceExtension "a\"b"
		%root = OpExtInst %f32 %glsl Sqrt %f32(2); OpStore %root %root Volatile|Aligned 4; OpSwitch %u64(0) %main 18446744073709551615 %main`))
	db.Expect(`SELECT ext_set, ext_op, operands->>1, function_id = (SELECT function_id FROM entry_points) FROM instructions WHERE opcode = 'OpExtInst'`, "GLSL.std.450|Sqrt|Sqrt|1")
	db.Expect(`SELECT operands, result_id, type_id, function_id, ext_op FROM instructions WHERE opcode = 'OpSourceExtension'`, `["a\"b"]|NULL|NULL|NULL|NULL`)
	db.Expect(`SELECT d.ext_op, u.operands->>2, u.operands->>3 FROM instructions u JOIN instructions d ON d.result_id = u.operands->>0 WHERE u.opcode = 'OpStore'`, "Sqrt|Volatile|Aligned|4")
	db.Expect(`SELECT operands->2 FROM instructions WHERE opcode = 'OpSwitch'`, `"18446744073709551615"`)
	db.Expect(`SELECT ordinal, name, kind, is_id, iif(is_id, '', value) FROM operands JOIN instructions USING (module_id, position) WHERE opcode = 'OpStore' ORDER BY 1`,
		"0|Pointer|IdRef|1|", "1|Object|IdRef|1|", "2|NULL|MemoryAccess|0|Volatile|Aligned", "3|NULL|LiteralInteger|0|4")
}

func TestWhatIsNewerThanTheTablesIsStoredAsNumbers(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute("OpCapability 999999; 60000 7 8"))
	db.Expect(`SELECT opcode, operands FROM instructions WHERE opcode = '60000'`, "60000|[7,8]")
	db.Expect(`SELECT capability, value FROM capabilities ORDER BY value`, "Shader|1", "999999|999999")
	db.Expect(`SELECT has_unknown, reflection_error LIKE 'opcode 60000 %' FROM modules`, "1|1")
}

func TestConstantsAreWhatAPersonWouldType(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute("OpEntryPoint Vertex %main \"\" %f32(0.1) %f32(1) %f32(0x7fc00000) %f32(0xff800000) %f16(0x2e66) %f64(0.1) %i8(-1) %u64(18446744073709551615) %true %null<u16>"))
	db.Expect(`SELECT type, value, typeof(value), bits FROM constants ORDER BY constant_id`,
		"f32|0.1|real|0x3dcccccd", "f32|1.0|real|0x3f800000", "f32|NULL|null|0x7fc00000", "f32|-1e999|real|0xff800000", "f16|0.0999755859375|real|0x2e66",
		"f64|0.1|real|0x3fb999999999999a", "i8|-1|integer|0xff", "u64|18446744073709551615|text|0xffffffffffffffff", "bool|1|integer|NULL", "u16|0|integer|0x0000")
}

func TestSpecConstantOpUsesDefaults(t *testing.T) {
	for expression, want := range map[string]string{
		"%i32 IAdd %n %i32(3)": "-4", "%i32 ISub %n %i32(3)": "-10", "%i32 IMul %n %n": "49", "%i32 SNegate %n": "7",
		"%i32 SDiv %n %i32(2)": "-3", "%i32 SRem %n %i32(3)": "-1", "%i32 SMod %n %i32(3)": "2", "%u32 UDiv %n %u32(2)": "2147483644", "%u32 UMod %n %u32(10)": "9",
		"%i32 ShiftRightArithmetic %n %u32(1)": "-4", "%u32 ShiftRightLogical %n %u32(28)": "15", "%u32 ShiftLeftLogical %u32(3) %u32(31)": "2147483648",
		"%u32 BitwiseAnd %n %u32(15)": "9", "%u32 BitwiseOr %u32(1) %u32(4)": "5", "%u32 BitwiseXor %u32(5) %u32(4)": "1", "%i32 Not %n": "6",
		"%i64 SConvert %n": "-7", "%u64 UConvert %n": "4294967289", "%u8 UConvert %u32(258)": "2", "%f64 FConvert %f32(0.5)": "0.5",
		"%bool SLessThan %n %i32(0)": "1", "%bool ULessThan %n %u32(0)": "0", "%bool IEqual %n %n": "1", "%bool LogicalNot %true": "0",
		"%u32 Select %false %u32(1) %u32(2)": "2", "%u32 CompositeExtract %vec2<u32>(5,6) 1": "6",
		"%u32 UDiv %n %u32(0)": "NULL", "%u32 ShiftLeftLogical %u32(1) %u32(32)": "NULL", // undefined, so not guessed
	} {
		dbtest.OfModule(t, spvtest.Compute(`%n = OpSpecConstant %i32 -7; OpDecorate %n SpecId 1; OpName %x "x"; %x = OpSpecConstantOp `+expression)).
			Expect(`SELECT value FROM constants WHERE name = 'x' -- `+expression, want)
	}
}

func TestTypesReadTheSameEverywhere(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute(spvtest.Struct("UBO", "m mat4x3<f32>", "h vec4<f16>", "a array<array<i64,2>,4>", "r array<u8>"), spvtest.Declare("v", "Uniform", "UBO")))
	db.Expect(`SELECT t.type FROM type_members m JOIN types t ON t.type_id = m.member_type_id ORDER BY member`, "mat4x3<f32>", "vec4<f16>", "array<array<i64, 2>, 4>", "array<u8>")
	db.Expect(`SELECT type, kind, storage_class, width, signed FROM types WHERE type IN ('ptr<Uniform, UBO>', 'i64', 'f16') ORDER BY 1`,
		"f16|Float|NULL|16|NULL", "i64|Int|NULL|64|1", "ptr<Uniform, UBO>|Pointer|Uniform|NULL|NULL")
}

func TestFunctionsCallsAndLinkage(t *testing.T) {
	db := dbtest.OfModule(t, spvtest.Compute(
		`%_far = OpFunction %void None %fn<>; OpFunctionEnd; OpDecorate %_far LinkageAttributes "noise" Import`,
		spvtest.Function("near", `%_ = OpFunctionCall %void %_far; OpLoopMerge %end %end None; OpBranch %end; %end = OpLabel; OpDecorate %near LinkageAttributes "shade" Export`),
		"%_ = OpFunctionCall %void %near; %_ = OpFunctionCall %void %near"))
	db.Expect(`SELECT name, instruction_count, block_count, loop_count, linkage, link_name FROM functions ORDER BY 1`,
		"main|6|1|0|NULL|NULL", "near|8|2|1|Export|shade", "noise|2|0|0|Import|noise")
	db.Expect(`SELECT a.name, b.name FROM calls JOIN functions a USING (function_id) JOIN functions b ON b.function_id = callee_id ORDER BY 1`, "main|near", "near|noise")
}

func TestSources(t *testing.T) {
	const query = `SELECT file, language, text FROM sources`
	dbtest.OfModule(t, spvtest.Compute(`%f = OpString "a.hlsl"; %g = OpString "b.h"; OpSource HLSL 600 %f "one"; OpSourceContinued " two"; OpLine %f 1 1; OpLine %g 1 1`)).
		Expect(query, "a.hlsl|HLSL|one two", "b.h|HLSL|NULL")
	dbtest.OfModule(t, spvtest.Compute(`%d = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"; %f = OpString "a.slang"; %one = OpString "one"; %two = OpString " two"
		%s = OpExtInst %void %d DebugSource %f %one; %_ = OpExtInst %void %d DebugSourceContinued %two
		%_ = OpExtInst %void %d DebugCompilationUnit %u32(1) %u32(4) %s %u32(11)`)).Expect(query, "a.slang|Slang|one two")
	dbtest.OfModule(t, spvtest.Compute("OpSource GLSL 450")).
		Expect(`SELECT source_language, source_version, has_debug_info, (SELECT count(*) FROM sources) FROM modules`, "GLSL|450|0|0")
}

func TestCapabilityUses(t *testing.T) {
	const query = `SELECT capability, opcode, declared FROM capability_uses WHERE capability <> 'Shader' ORDER BY 1`
	const halves = "OpCapability StorageBuffer16BitAccess; %h = OpUndef %f16\n"
	for text, want := range map[string][]string{
		"OpCapability Float64; %_ = OpUndef %f64":                              {"Float64|OpTypeFloat|1"},
		"%_ = OpUndef %f64":                                                    {"Float64|OpTypeFloat|0"},
		"OpCapability Float64":                                                 nil,
		"OpCapability Int64Atomics; %_ = OpUndef %u64":                         {"Int64|OpTypeInt|1"},
		"OpCapability ImageQuery; %_ = OpImageQueryLevels %u32 %main":          {"ImageQuery|OpImageQueryLevels|1"},
		halves + "%_ = OpFConvert %f32 %h":                                     {"StorageBuffer16BitAccess|OpTypeFloat|1"},
		halves + "%_ = OpFAdd %f16 %h %h":                                      {"Float16|OpFAdd|0", "StorageBuffer16BitAccess|OpTypeFloat|1"},
		spvtest.Declare("c", "Output", "f32", "BuiltIn ClipDistance"):          nil,
		spvtest.Declare("s", "Input", "u32", "BuiltIn SampleId", "Location 0"): {"SampleRateShading|OpDecorate|0"},
	} {
		dbtest.OfModule(t, spvtest.Compute(text)).Expect(query+" /* "+text+" */", want...)
	}
	dbtest.OfModule(t, spvtest.Compute("OpCapability MultiViewport; OpCapability MultiViewport")).
		Expect(`SELECT capability, declared FROM effective_capabilities ORDER BY 1`, "Geometry|0", "Matrix|0", "MultiViewport|1", "Shader|1")
}
