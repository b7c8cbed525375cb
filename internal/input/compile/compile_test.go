package compile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestNoFlagNamesAnOutputOrAProgram(t *testing.T) {
	for _, flags := range []string{
		"-o x", "-ox", "-MF x", "--depfile x", "-depfile x", "-Fo x", "-Fox", "/Fo x", "-Fd x", "@file", "other.frag", "-O x", "-I", "-I -o",
		"-Xdxc -Fo", "-dxc-path x", "-external x", "-target exe", "-load-stdlib x", "-D=x", "-g0", "-E ../x", "-entry -o", "-x ../y", "--vn x",
	} {
		for _, d := range dialects {
			assert.Error(t, CheckFlags(d.name, strings.Fields(flags)), "%s %s", d.name, flags)
		}
	}
}

func TestUsualFlagsPassWithTheirFoldersJoined(t *testing.T) {
	for d, flags := range map[*dialect]string{
		glslc:   "-O --target-env=vulkan1.3 -fshader-stage=comp -fubo-binding-base frag 4",
		glslang: "-V --target-env vulkan1.2 -gVS -D -S comp -e CSMain",
		dxc:     "-T cs_6_0 -E CSMain -HV 2021 -fspv-target-env=vulkan1.2 -fvk-b-shift 0 all",
		slangc:  "-entry main -profile spirv_1_5 -O2",
	} {
		safe, err := d.admit(strings.Fields(flags + " -I /Fo -D A=1"))
		require.NoError(t, err)
		assert.Equal(t, flags+" -I/Fo -DA=1", strings.Join(safe, " "))
	}
}

func TestEveryCompilersMessagesGetOneForm(t *testing.T) {
	for output, want := range map[string]string{
		"inc/b.glsl:7: error: bad\n1 error generated.\n":                                       "inc/b.glsl:7: error: bad",
		"ERROR: ./b.glsl:7: bad \nERROR: 1 compilation errors.  No code generated.\n":          "b.glsl:7: error: bad",
		"In file included from a:1:\n./u.hlsli:3:9: fatal error: bad\n  x = y;\n      ^\n":     "u.hlsli:3: error: bad",
		"C:/s/u.slang(3): warning 30081: odd\r\n":                                              "C:/s/u.slang:3: warning: odd",
		"glslc: error: 'a.hlsl': no stage\n":                                                   "a: error: 'a.hlsl': no stage",
		"ERROR: Linking fragment stage: no main\nERROR: Linking fragment stage: no main\n\n\n": "a: error: Linking fragment stage: no main",
	} {
		messages := parseMessages(output, "a")
		require.Len(t, messages, 1, output)
		assert.Equal(t, want, messages[0].String())
	}
}

func TestAVariantNeedsEveryIncludeUnlessItsCompilerListsThem(t *testing.T) {
	project := &bundle.Project{Dir: spvtest.Files{
		"a": []byte("#include \"x y\"\n# include <z>\n#include NAME\n"), "x y": []byte("#include \"a\""), "z": nil, "w": nil,
	}.Write(t, t.TempDir())}
	includes := FindIncludes(project, "a", nil)
	assert.True(t, includes.Computed)
	for rule, want := range map[string][]string{
		"":                      {"a", "x y", "z"},
		"o: ./a \\\n x\\ y w\n": {"a", "w", "x y"},
		"o: a x y w":            {"a", "w", "x y", "z"},
	} {
		assert.Equal(t, want, includes.Needs(project, prerequisites(rule)), rule)
	}
}
