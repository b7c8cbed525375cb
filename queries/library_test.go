package queries_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/queries"
)

// answer is a query's rows on some shaders. In a row, * stands for any text.
type answer struct {
	arguments string
	files     Files
	rows      []string
}

var (
	plain   = Compute()
	doubles = Compute("OpCapability Float64; %_ = OpUndef %f64")
)

func uniform(stage string, binding int, members ...string) []byte {
	return Shader(stage, Block("UBO", members...), Use("ubo", "Uniform", "UBO"), At("ubo", 0, binding))
}

func sampling(stage, typ string) []byte {
	return Shader(stage, Use("t", "UniformConstant", typ), At("t", 0, 0))
}

func varyings(stage, class string, locations ...int) []byte {
	var text []string
	for _, location := range locations {
		text = append(text, varying(class, "vec4<f32>", location))
	}
	return Shader(stage, text...)
}

// varying declares an input that is read whole, or an output that is written whole.
func varying(class, typ string, location int, decorations ...string) string {
	name := fmt.Sprint(class, location)
	decorations = append(decorations, fmt.Sprint("Location ", location))
	if class == "Input" {
		return Use(name, class, typ, decorations...)
	}
	return Declare(name, class, typ, decorations...) + fmt.Sprintf("OpStore %%%s %%null<%s>\n", name, typ)
}

func reading(stage string, member int) []byte {
	return Shader(stage, Block("UBO", "a f32 0", "b f32 4", "c f32 8"), Declare("ubo", "Uniform", "UBO"), At("ubo", 0, 0),
		fmt.Sprintf("%%_ = OpAccessChain %%ptr<Uniform,f32> %%ubo %%u32(%d)", member))
}

func sourced(file, text string) []byte {
	return Compute(fmt.Sprintf("%%f = OpString %q; OpSource GLSL 450 %%f %s", file, text))
}

func linking(name, linkage string) string {
	return fmt.Sprintf("OpCapability Linkage; %%%s = OpFunction %%void None %%fn<>; OpFunctionEnd; OpDecorate %%%[1]s LinkageAttributes %[1]q %s\n", name, linkage)
}

func pushing(end int) []byte {
	return Compute(Block("Draw", fmt.Sprint("x f32 ", end-4)), Use("draw", "PushConstant", "Draw"))
}

var pipelines = Files{
	"bad.vert": varyings("Vertex", "Output", 0, 1), "bad.frag": varyings("Fragment", "Input", 0, 2),
	"good.vert": Shader("Vertex", varying("Output", "mat2x4<f32>", 3)), "good.frag": varyings("Fragment", "Input", 3, 4),
	"alone.frag": varyings("Fragment", "Input", 9), "other/bad.frag": varyings("Fragment", "Input", 1),
	"fur.vert": varyings("Vertex", "Output", 5), "fur.geom": varyings("Geometry", "Output", 6), "fur.frag": varyings("Fragment", "Input", 6),
}

var compiled = Files{"a": plain, "b": doubles, "c": pushing(4), "d": pushing(8), "e": pushing(12), "f": pushing(16)}

// measure gives the files that the GPU queries use an old driver's figures, and then a newer one's.
func measure(db dbtest.DB, q queries.Query) {
	if strings.HasPrefix(q.Name, "gpu-") {
		db.Measure("deck", "old", map[string]string{"a": "256 4 99 1", "b": "crashed: long ago"})
		db.Measure("deck", "new", map[string]string{
			"a": "64 16 0 10", "b": "72 14 0 20", "c": "256 4 7 30", "d": "crashed: at once", "e": "72 2 0 5", "f": "68 4 0 5",
		})
	}
}

var answers = map[string]answer{
	"gpu-failures":  {"", compiled, []string{"shaders|d|main|GLCompute|deck|crashed: at once|0"}},
	"gpu-occupancy": {"", compiled, []string{"shaders|b|main|GLCompute|deck|72|14|64|16|NULL"}},
	"gpu-registers": {"top=1", compiled, []string{"shaders|c|main|GLCompute|deck|256|4|7|30|NULL"}},
	"gpu-spills":    {"", compiled, []string{"shaders|c|main|GLCompute|deck|7|256|NULL|30|NULL"}},
	"binding-conflicts": {"", Files{
		"bad.vert": uniform("Vertex", 0, "a f32 0"), "bad.frag": sampling("Fragment", "sampled<2D>"),
		"good.vert": sampling("Vertex", "texture<2D>"), "good.frag": sampling("Fragment", "sampled<2D>"),
	}, []string{"shaders|bad.frag|bad.vert|0|0|*UNIFORM_BUFFER*"}},
	"capabilities": {"", Files{"a": doubles, "b": doubles, "c": plain}, []string{"Shader|3|Vulkan 1.0", "Float64|2|shaderFloat64"}},
	"capability": {"name=float64", Files{"a": doubles, "b": Compute("OpCapability Float64"), "c": plain},
		[]string{"shaders|a|Float64|1|OpTypeFloat|8", "shaders|b|Float64|1|NULL|NULL"}},
	"compilers": {"", Files{"a": plain, "b": plain, "c": Compute("Version 1.3")},
		[]string{fmt.Sprint("Khronos|0|1.0|2|", 2*len(plain)), fmt.Sprint("Khronos|0|1.3|1|", len(plain))}},
	"damaged":    {"", Files{"a.spv": nil, "b": Compute("60000"), "c": plain}, []string{"shaders|a.spv|the file is empty", "shaders|b|opcode 60000 *"}},
	"debug-info": {"", Files{"a": sourced("a.comp", ""), "b": plain}, []string{"shaders|a|*|3"}},
	"descriptor-counts": {"over=3", Files{"a": sampling("Vertex", "array<sampler,4>"), "b": sampling("Vertex", "array<sampler,3>")},
		[]string{"shaders|a|main|Vertex|SAMPLER|4|0"}},
	"developer-paths": {"", Files{"a": sourced(`C:\work\a.comp`, ""), "b": sourced("/home/b.comp", ""), "c": sourced("src/c.comp", "")},
		[]string{`shaders|a|C:\work\a.comp`, "shaders|b|/home/b.comp"}},
	"duplicates": {"", Files{"a": plain, "b": plain, "c": plain, "d": doubles}, []string{fmt.Sprintf("%x|3|%d|%d|a|c", sha256.Sum256(plain), len(plain), 2*len(plain))}},
	"duplicates-stripped": {"", Files{"a": plain, "b": sourced("b", ""), "c": doubles, "d": doubles},
		[]string{fmt.Sprintf("*|2|2|%d|a|b", len(sourced("b", "")))}},
	"embedded-source": {"", Files{"a": sourced("a.comp", `"secret"`), "b": sourced("b.comp", "")}, []string{"shaders|a|a.comp|GLSL|6"}},
	"extension": {"name=%clock", Files{
		"a": Compute(`OpCapability ShaderClockKHR; OpExtension "SPV_KHR_shader_clock"; %_ = OpReadClockKHR %vec2<u32> %u32(3)`), "b": Compute(`OpExtension "SPV_KHR_multiview"`),
	}, []string{"shaders|a|SPV_KHR_shader_clock|ShaderClockKHR (OpReadClockKHR at 14)"}},
	"hash":      {fmt.Sprintf("prefix=%.4X", sha256.Sum256(plain)), Files{"a": plain, "b": doubles}, []string{fmt.Sprintf("NULL|shaders|a|%x|*", sha256.Sum256(plain))}},
	"costliest": {"top=1", Files{"a": padded, "b": calling}, []string{"shaders|b|main|GLCompute|64|0|0|0|0|0|0|0"}},
	"precision": {"", Files{"a": Compute(`%x = OpFAdd %f32 %f32(1) %f32(2); OpDecorate %x RelaxedPrecision; %y = OpFConvert %f16 %x
		%_ = OpFMul %f32 %x %x; %_ = OpFConvert %f64 %y; %_ = OpFOrdLessThan %bool %x %f32(2)`), "b": plain},
		[]string{"shaders|a|main|GLCompute|5|1|2|1|1|60.0", "shaders|b|main|GLCompute|0|0|0|0|0|NULL"}},
	"dependent-reads": {"", Files{"a": independent, "b": dependent},
		[]string{"shaders|b|*|OpImageSampleImplicitLod|a.frag|2|*|1"}},
	"discards": {"", Files{"a": independent, "b": textured("OpKill; %_ = OpLabel")}, []string{"shaders|b|*|OpKill|a.frag|2|0|0"}},
	"feeds": {"path=a output=color", Files{"a": independent, "b": dependent},
		[]string{"shaders|a|main|color|0|uv|Input|NULL|NULL", "shaders|a|main|color|0|far|UniformConstant|0|1"}},
	"heaviest":      {"top=1", Files{"a": padded, "b": calling}, []string{"shaders|b|28|*|2|0|64"}},
	"hot-lines":     {"top=1", Files{"a": dependent, "b": dependent, "c": dependent}, []string{"shaders|a|a.frag|2|*|3|0|*|3"}},
	"idle-bindings": {"", Files{"a": independent, "b": dependent}, []string{"shaders|a|main|0|0|COMBINED_IMAGE_SAMPLER|near"}},
	"samples-in-loops": {"", Files{"a": independent, "b": looping},
		[]string{"shaders|b|*|OpImageSampleImplicitLod|*|*|1|NULL|1"}},
	"layout-conflicts": {"", Files{
		"bad.vert": uniform("Vertex", 0, "a f32 0", "b f32 4"), "bad.frag": uniform("Fragment", 0, "a f32 0", "b f32 16"),
		"good.vert": uniform("Vertex", 0, "a f32 0", "b f32 8"), "good.frag": uniform("Fragment", 0, "a f32 0"), "good.geom": uniform("Geometry", 1, "b f32 0"),
	}, []string{"shaders|bad.frag|bad.vert|UBO|set 0 binding 0|b|f32 at *,f32 at *"}},
	"opcode": {"name=inversesqrt", Files{
		"a": Compute(`%g = OpExtInstImport "GLSL.std.450"; %x = OpExtInst %f32 %g InverseSqrt %f32(1); %_ = OpExtInst %f32 %g InverseSqrt %x`),
		"b": Compute(`%g = OpExtInstImport "GLSL.std.450"; %x = OpExtInst %f32 %g Sqrt %f32(1)`),
	}, []string{"shaders|a|2"}},
	"opcodes": {"", Files{"a": Assemble("OpCapability Shader; OpCapability Int8; OpMemoryModel Logical GLSL450"), "b": Assemble("OpCapability Shader; OpMemoryModel Logical GLSL450")},
		[]string{"OpCapability|3|2", "OpMemoryModel|2|2"}},
	"padding": {"", Files{"a": uniform("Vertex", 0, "x f32 0", "y vec4<f32> 16"), "b": uniform("Vertex", 0, "y vec4<f32> 0", "x f32 16")}, []string{"shaders|a|UBO|32|12|x"}},
	"printf": {"", Files{"a": Compute(`%p = OpExtInstImport "NonSemantic.DebugPrintf"; %s = OpString "x=%f"; %_ = OpExtInst %void %p DebugPrintf %s`), "b": sourced("b", "")},
		[]string{"shaders|a|11|x=%f"}},
	"push-constants": {"", Files{"a": pushing(132), "b": pushing(128)}, []string{"shaders|a|Draw|128|4|132"}},
	"set-layout": {"folder=fx", Files{"fx/a": uniform("Vertex", 2, "x f32 0"), "fx/b": uniform("Fragment", 2, "x f32 12"), "c": sampling("Vertex", "sampler")},
		[]string{"NULL|shaders|fx|0|2|UNIFORM_BUFFER|1|16|*,*|ubo"}},
	"shared-memory": {"", Files{"a": Compute(Use("m", "Workgroup", "array<f32,4097>")), "b": Compute(Use("m", "Workgroup", "array<f32,4096>"))},
		[]string{"shaders|a|main|16388|16388|0"}},
	"spec-constants": {"", Files{"a": Compute("%gain = OpSpecConstant %f32 0.1; OpDecorate %gain SpecId 4"), "b": Compute("%fixed = OpSpecConstant %u32 1")},
		[]string{"shaders|a|4|gain|f32|0.1"}},
	"type-widths": {"", Files{"a": doubles, "b": uniform("Vertex", 0, "h vec2<f16> 0"), "c": uniform("Vertex", 0, "x f32 0")},
		[]string{"shaders|a|f64|NULL", "shaders|b|f16|Uniform"}},
	"unfed-inputs":          {"", pipelines, []string{"shaders|bad.frag|2|Input2|vec4<f32>|bad.vert"}},
	"unneeded-capabilities": {"", Files{"a": doubles, "b": Compute("OpCapability Float64; OpCapability SampleRateShading")}, []string{"shaders|b|Float64"}},
	"unresolved-imports": {"", Files{"a": Compute(linking("noise", "Import"), linking("shade", "Import")), "b": Compute(linking("shade", "Export"))},
		[]string{"shaders|a|noise"}},
	"unused-bindings": {"", Files{"a": Compute(Declare("s", "UniformConstant", "sampler"), At("s", 1, 2)), "b": sampling("Vertex", "sampler")}, []string{"shaders|a|1|2|SAMPLER|s"}},
	"unused-members":  {"", Files{"a.vert": reading("Vertex", 0), "a.frag": reading("Fragment", 2), "b.frag": uniform("Fragment", 0, "b f32 4")}, []string{"shaders|a.frag|set 0 binding 0|UBO|b|4|4"}},
	"unused-varyings": {"", pipelines, []string{"shaders|bad.vert|1|Output1|vec4<f32>"}},
	"workgroups": {"", Files{"a": Compute("OpExecutionMode %main LocalSize 43 3 1"), "b": Compute("OpExecutionMode %main LocalSize 64 2 1")},
		[]string{"shaders|a|main|43|3|1|129|0"}},
}

func TestEachLibraryQueryGivesItsKnownAnswer(t *testing.T) {
	for _, q := range queries.Library() {
		t.Run(q.Name, func(t *testing.T) {
			require.Contains(t, answers, q.Name)
			assert.NotEmpty(t, q.Description)
			want := answers[q.Name]
			pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(strings.Join(want.rows, "\n")), `\*`, ".*") + "$"
			db := dbtest.Of(t, want.files)
			measure(db, q)
			for _, lean := range []bool{false, true} {
				db.Ingest(ingest.Options{Lean: &lean})
				assert.Regexp(t, pattern, strings.Join(db.Rows("@"+q.Name, strings.Fields(want.arguments)...), "\n"))
			}
		})
	}
}

func TestEachRowOfSeveralBuildsSaysWhichItIsFrom(t *testing.T) {
	for _, q := range queries.Library() {
		if q.Name == "opcodes" { // it counts distinct modules, whatever holds them
			continue
		}
		t.Run(q.Name, func(t *testing.T) {
			known, db := answers[q.Name], dbtest.New(t)
			dir := known.files.Write(t, db.Beside("shaders"))
			db.Ingest(ingest.Options{Label: "monday"}, dir)
			db.Ingest(ingest.Options{Label: "tuesday"}, dir)
			measure(db, q)
			var want []string
			for _, row := range known.rows {
				row = strings.TrimPrefix(row, "NULL|")
				want = append(want, "monday|"+row, "tuesday|"+row)
			}
			rows := db.Rows("@"+q.Name, strings.Fields(strings.Replace(known.arguments, "top=1", "top=2", 1))...)
			assert.Len(t, rows, len(want))
			for _, row := range want {
				assert.Regexp(t, "(?m)^"+strings.ReplaceAll(regexp.QuoteMeta(row), `\*`, ".*")+"$", strings.Join(rows, "\n"))
			}
		})
	}
}

func TestPairingQueriesRaiseNoFalseAlarmOnTheSamples(t *testing.T) {
	dbtest.OfFolder(t, Samples(t), true).Expect("@unfed-inputs")
}
