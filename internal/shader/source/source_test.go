package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	spv "github.com/spvdb/spvdb/spvparse"
)

func mapOf(t *testing.T, text ...string) *Map {
	t.Helper()
	parsed, err := spv.Parse(spvtest.Compute(text...))
	require.NoError(t, err)
	return Of(new(reflect.Module).ReflectAccepted(parsed, nil))
}

// placesOf lists the place of each instruction with this opcode.
func placesOf(m *Map, opcode spv.Opcode) (places []Place) {
	for i := range m.module.Instructions {
		if m.module.Instructions[i].Opcode == opcode {
			places = append(places, m.At(i))
		}
	}
	return places
}

func embedding(text string) *Map {
	return Of(&reflect.Module{Module: &spv.Module{}, HasDebugInfo: true, Sources: []reflect.Source{{File: "a", Text: text}}})
}

func TestScopeOfOpLine(t *testing.T) {
	m := mapOf(t, `%a = OpString "a"`,
		"OpNop; OpLine %a 3 7; OpNop; OpNop; OpNoLine; OpNop",
		"OpLine %a 4 0; OpBranch %next; %next = OpLabel; OpNop",
		"OpBranch %last; OpLine %a 5 0; %last = OpLabel; OpNop; OpLine %a 0 0; OpNop")
	assert.Equal(t, []Place{{}, {"a", 3, 7}, {"a", 3, 7}, {}, {}, {"a", 5, 0}, {}}, placesOf(m, spv.OpNop))
	assert.Equal(t, []Place{{"a", 4, 0}, {}}, placesOf(m, spv.OpBranch))
	assert.Equal(t, make([]Place, 4), placesOf(m, spv.OpLine))
}

func TestScopeOfDebugLine(t *testing.T) {
	const debug = "OpExtInst %void %debug "
	m := mapOf(t, `%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100"`,
		`%a = OpString "a"; %head = OpString "one"; %tail = OpString "two"`,
		"%source = "+debug+"DebugSource %a %head; %_ = "+debug+"DebugSourceContinued %tail",
		"%_ = "+debug+"DebugLine %source %u32(2) %u32(3) %u32(5) %u32(9); OpNop",
		"OpBranch %next; %next = OpLabel; OpNop",
		"%_ = "+debug+"DebugLine %source %u32(3) %u32(3) %u32(0) %u32(0); OpNop",
		"%_ = "+debug+"DebugNoLine; OpNop")
	assert.Equal(t, []Place{{"a", 2, 5}, {}, {"a", 3, 0}, {}}, placesOf(m, spv.OpNop))
}

func TestNoLineInformation(t *testing.T) {
	m := mapOf(t, "OpNop")
	assert.False(t, m.HasLines())
	assert.False(t, m.Text(Place{Line: 1}).Known)
}

func TestText(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"plain":            {"x\ny\n", "a:1=x a:2=y a:3=? b:1=?"},
		"CRLF and a BOM":   {"\ufeffx\r\ny\r\n", "a:1=x a:2=y"},
		"glslang preamble": {"// OpModuleProcessed client\n#line 1\n#version 150\nx", "a:2=x a:3=?"},
		"renumbered":       {"#version 450\n#line 1\nx\n#line 20\ny", "a:1=x a:20=y a:5=?"},
		"old GLSL":         {"#version 150\n#line 20\nx", "a:21=x a:20=?"},
		"another file":     {"x\n#line 1 \"b\"\ny\n# 2 \"a\" 2\nz", "a:1=x b:1=y a:2=z"},
		"claimed twice":    {"x\ny\n#line 1\nz", "a:1=? a:2=y"},
		"in a comment":     {"/*\n#line 9\n*/\nx", "a:4=x a:10=?"},
		"maybe skipped":    {"#if A\n#line 1\n#endif\nx\ny\nz", "a:2=x a:4=? a:6=z"},
		"by a macro":       {"x\n#line BASE\ny", "a:1=?"},
	} {
		t.Run(name, func(t *testing.T) {
			m := embedding(c.text)
			for want := range strings.FieldsSeq(c.want) {
				p := Place{File: want[:1]}
				_, err := fmt.Sscanf(want[2:], "%d", &p.Line)
				require.NoError(t, err)
				assert.Equal(t, want, fmt.Sprintf("%v=%v", p, m.Text(p)))
			}
		})
	}
}

func TestDeclarationsInText(t *testing.T) {
	m := embedding(`struct Light { vec3 normal; vec4 color; };
vec3 shade(vec3 normal) { vec3 color = normal; return color; } // out vec3 normal;
layout(location = 1) out vec3 normal;
out Block {
    vec4 color, extra[2];
} block;
#if A
out float twice;
#else
out vec2 twice;
#endif`)
	assert.Equal(t, 3, m.find(declaredName{name: "normal"}).Line)
	assert.Equal(t, 6, m.find(declaredName{name: "block"}).Line)
	assert.Equal(t, 5, m.MemberDeclaration("Block", "color").Line)
	assert.Equal(t, 5, m.MemberDeclaration("", "extra").Line)
	assert.False(t, m.MemberDeclaration("", "color").Known())
	assert.False(t, m.find(declaredName{name: "twice"}).Known())
	assert.False(t, m.find(declaredName{name: "color"}).Known())
}
