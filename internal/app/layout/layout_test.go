package layout_test

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/layout"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/spvparse"
)

func reflected(t *testing.T, module []byte) *reflect.Module {
	t.Helper()
	parsed, err := spvparse.Parse(module)
	require.NoError(t, err)
	return new(reflect.Module).ReflectAccepted(parsed, nil)
}

func written(t *testing.T, language layout.Language, modules ...[]byte) string {
	t.Helper()
	file := layout.NewFile(language)
	for i, module := range modules {
		require.NoError(t, file.Add(fmt.Sprint("m", i), reflected(t, module)))
	}
	var text strings.Builder
	require.NoError(t, file.Write(&text))
	return text.String()
}

var notDeclarations = regexp.MustCompile(`(?m)^(static_assert|#(if|endif|define|include)).*|//.*`)

func declarations(text string) string {
	return strings.Join(strings.Fields(notDeclarations.ReplaceAllString(text, "")), " ")
}

func uniform(members ...string) string { return Block("B", members...) + Use("b", "Uniform", "B") }

var cases = map[string]struct {
	module []byte
	want   string
}{
	"gaps and members out of order": {
		Compute(uniform("last f16 32", "first vec3<f32> 4", "count i8 16")),
		"typedef struct B { uint8_t _pad0[4]; float first[3]; int8_t count; uint8_t _pad1[15]; uint16_t last; } B;",
	},
	"strides": {
		Compute(Struct("Light", "range f32 0"), "OpDecorate %array<Light,2> ArrayStride 16; OpDecorate %array<f32,3> ArrayStride 16",
			uniform("lights array<Light,2> 0", "weights array<f32,3> 32", "m mat3x2<f32> 80, RowMajor, MatrixStride 16")),
		"typedef struct Light { float range; uint8_t _pad0[12]; } Light; " +
			"typedef struct f32_stride16 { float value; uint8_t _pad0[12]; } f32_stride16; " +
			"typedef struct B { struct Light lights[2]; struct f32_stride16 weights[3]; float m[2][4]; } B;",
	},
	"a member in the padding of the one before": {
		Compute("OpDecorate %array<f32,2> ArrayStride 16",
			uniform("a array<f32,2> 0", "b f32 20", "m mat3x3<f32> 32, ColMajor, MatrixStride 16", "c f32 76")),
		"struct f32_stride16 a[1]; float a_last; float b; uint8_t _pad0[8]; float m[2][4]; float m_last[3]; float c; } B;",
	},
	"a size that C would round up": {
		Compute(uniform("address u64 0", "index u32 8")),
		"#pragma pack(push, 4) typedef struct B { uint64_t address; uint32_t index; } B; #pragma pack(pop)",
	},
	"a runtime array": {
		Compute("OpDecorate %array<vec4<f32>> ArrayStride 16", uniform("count u32 0", "items array<vec4<f32>> 16")),
		"typedef struct B { uint32_t count; uint8_t _pad0[12]; float items[][4]; } B; typedef float B_items[4];",
	},
	"a runtime array alone": {
		Compute("OpDecorate %array<f64> ArrayStride 8", uniform("items array<f64> 0")),
		"typedef double B_items;",
	},
	"a block behind an address": {
		Compute(Block("Node", "weight f32 0"), uniform("root ptr<PhysicalStorageBuffer,Node> 0")),
		"typedef struct B { uint64_t root; } B; typedef struct Node { float weight; } Node;",
	},
	"names": {
		Compute(Struct("Same", "x f32 0"), "%Empty = OpTypeStruct",
			uniform("class f32 0", "class_ f32 4", "2d f32 8", "a.b f32 12", "_pad0 f32 16", "__X f32 24", "uint8_t f32 28",
				"Same Same 32", "self f32 36", "nothing Empty 40", "x f32 40", "linux f32 44"),
			`OpMemberName %B 10 ""; OpName %B "type.int\\"`),
		"typedef struct type_int_ { float class_; float class_2; float x2d; float a_b; float _pad0; uint8_t _pad0_2[4]; " +
			"float x_X; float uint8_t_; struct Same Same; float self; float member10; float linux_; }",
	},
	"no names": {
		Compute(uniform("x f32 0"), At("b", 1, 2), `OpName %B ""; OpName %b ""`),
		"typedef struct Set1Binding2 {",
	},
}

func TestC(t *testing.T) {
	for name, c := range cases {
		assert.Contains(t, declarations(written(t, layout.C, c.module)), c.want, name)
	}
	text := written(t, layout.C, cases["gaps and members out of order"].module)
	for _, check := range []string{"sizeof(B) == 34", "offsetof(B, last) == 32", "sizeof(((B *)0)->first) == 12"} {
		assert.Contains(t, text, "static_assert("+check)
	}
}

func TestRust(t *testing.T) {
	text := written(t, layout.Rust, cases["a runtime array"].module, cases["a size that C would round up"].module, cases["names"].module)
	for _, want := range []string{
		"pub items: [B_items; 0],", "pub type B_items = [f32; 4];", "offset_of!(B, items) == 16", "size_of::<B_2>() == 12",
		"#[repr(C, packed(4))]", "pub self_: f32,", "pub class: f32,",
	} {
		assert.Contains(t, text, want)
	}
}

func TestModulesShareWhatIsAlike(t *testing.T) {
	same, other := Compute(uniform("x f32 0"), At("b", 0, 1)), Compute(uniform("x i32 0"))
	text := written(t, layout.C, same, other, same)
	assert.Equal(t, "typedef struct B { float x; } B; typedef struct B_2 { int32_t x; } B_2;", declarations(text))
	assert.Contains(t, text, "// m0: set 0 binding 1\n// m2: set 0 binding 1\n")
}

func TestALayoutThatCannotBeDeclaredIsRefused(t *testing.T) {
	for want, module := range map[string][]byte{
		"x: its offset, stride or length is not known": Compute(uniform("x f32")),
		"y: its offset, stride or length is not known": Compute(uniform("y array<f32> 0")),
		"a: it overlaps":           Compute(uniform("a vec2<f32> 0", "b f32 4")),
		"overlap at a stride of 8": Compute("OpDecorate %array<vec4<f32>,2> ArrayStride 8", uniform("a array<vec4<f32>,2> 0")),
	} {
		assert.ErrorContains(t, layout.NewFile(layout.C).Add("m.spv", reflected(t, module)), want)
	}
}

// compile checks each header as a translation unit of its own, in few runs of the compiler.
func compile(t *testing.T, headers Files, compiler string, flags ...string) {
	t.Helper()
	args := append(flags, "-Wall", "-Wextra", "-Werror", "-fsyntax-only")
	for name := range headers {
		args = append(args, name)
	}
	Run(t, headers.Write(t, t.TempDir()), compiler, args...)
}

func TestTheHardCasesCompile(t *testing.T) {
	headers := Files{}
	for _, c := range cases {
		headers[fmt.Sprint(len(headers), ".h")] = []byte(written(t, layout.C, c.module))
	}
	compile(t, headers, "cc", "-x", "c", "-std=c11", "-pedantic")
	compile(t, headers, "c++", "-x", "c++", "-std=gnu++11", "-pedantic")

	drifted := strings.Replace(written(t, layout.C, cases["strides"].module), "float range", "double range", 1)
	cmd := exec.Command(Peer(t, "cc"), "-x", "c", "-fsyntax-only", "-")
	cmd.Stdin = strings.NewReader(drifted)
	complaint, err := cmd.CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(complaint), "as in the shader")
}

func samples(t *testing.T) (modules [][]byte) {
	for _, path := range Modules(t, Samples(t), 1) {
		modules = append(modules, Read(t, path))
	}
	return modules
}

func TestEverySampleCompiles(t *testing.T) {
	Peer(t, "cc")
	modules := samples(t)
	headers, seen := Files{}, map[string]bool{}
	for i, module := range modules {
		if text := written(t, layout.C, module); !seen[text] {
			seen[text] = true
			headers[fmt.Sprint(i, ".h")] = []byte(text)
		}
	}
	require.Greater(t, len(headers), 100)
	compile(t, headers, "cc", "-x", "c")
	compile(t, Files{"all.h": []byte(written(t, layout.C, modules...))}, "c++", "-x", "c++")
}

func TestRustCompiles(t *testing.T) {
	compiler := Env(t, "SPVDB_RUSTC")
	modules := samples(t)
	for _, c := range cases {
		modules = append(modules, c.module)
	}
	cmd := exec.Command(compiler, "--edition", "2021", "--crate-type", "lib", "--emit", "metadata", "-D", "warnings", "all.rs")
	cmd.Dir = Files{"all.rs": []byte(written(t, layout.Rust, modules...))}.Write(t, t.TempDir())
	complaint, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", complaint)
}
