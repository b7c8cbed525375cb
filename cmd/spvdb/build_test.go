//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// project is a folder of sources, in which commands run.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T, compiler string, namesAndTexts ...string) project {
	if compiler != "" {
		t.Setenv("PATH", filepath.Dir(spvtest.Peer(t, compiler))+":"+os.Getenv("PATH"))
	}
	p := project{t, t.TempDir()}
	for i := 0; i < len(namesAndTexts); i += 2 {
		p.save(namesAndTexts[i], namesAndTexts[i+1])
	}
	return p
}

func (p project) save(name, text string) { spvtest.Files{name: []byte(text)}.Write(p, p.dir) }

// expect runs a command whose words have no spaces.
func (p project) expect(command string, status int, texts ...string) string {
	p.Helper()
	got, out := spvdb(p.dir, strings.Fields(command)...)
	require.Equal(p, status, got, "%s\n%s", command, out)
	for _, text := range texts {
		assert.Contains(p, out, text, command)
	}
	return out
}

func (p project) rows(query string) []string {
	_, out := spvdb(p.dir, "query", "--format=csv", query)
	return strings.Fields(out)[1:]
}

func fragment(head, value string) string {
	return "#version 450\n#extension GL_GOOGLE_include_directive : require\n" + head +
		"\nlayout(location=0) out vec4 c;\nvoid main() { c = vec4(" + value + "); }\n"
}

func TestBuildLeadsFromGLSLToAFinding(t *testing.T) {
	p := newProject(t, "glslc")
	require.NoError(t, os.CopyFS(p.dir, os.DirFS(spvtest.Repo("testdata/glsl"))))
	p.expect("build --out out", exitClean, "8 variants of 1 source: 8 compiled, 0 cached, 0 failed")
	p.expect("lint", exitClean, "shadow.glsl:5: warning")
	p.expect("show ground.frag!/FOG=1,SHADOWS=0,SKINNED=1", exitClean, "albedo")
	p.expect("show ground.frag", exitFailed, "matches several modules", "ground.frag!/FOG=0,SHADOWS=0,SKINNED=0")
	p.expect("audit --deny Shader --format sarif", exitFindings, `"uri":"ground.frag"`)
	const query = "SELECT source, name, value, count(*) FROM defines WHERE name = 'FOG' GROUP BY 1, 2, 3"
	assert.Equal(t, []string{"ground.frag,FOG,0,4", "ground.frag,FOG,1,4"}, p.rows(query))
	assert.FileExists(t, filepath.Join(p.dir, "out/ground.frag/FOG=1,SHADOWS=0,SKINNED=1.spv"))

	p.save("waived.toml", "[[waiver]]\nrule = 'divergent-derivative'\npaths = ['./ground.frag']\nreason = 'one mip'\n")
	assert.NotContains(t, p.expect("lint --policy waived.toml", exitClean), "shadow.glsl:5: warning")
}

func TestBuildCompilesOnlyWhatChanged(t *testing.T) {
	for _, compiler := range []string{"glslc", "glslang"} {
		t.Run(compiler, func(t *testing.T) {
			policy := "[[shaders]]\nsources = ['src/*.frag']\ncompiler = '" + compiler + "'\nflags = ['-I', 'lib']\n"
			p := newProject(t, compiler, "spvdb.toml", policy+"defines = { X = [true, false] }",
				"src/a.frag", fragment("#ifdef X\n#include \"tint.glsl\"\n#endif", "1"), "src/b.frag", fragment("", "2"),
				"lib/tint.glsl", "#include \"deep.glsl\"\n", "lib/deep.glsl", "// one\n")
			p.expect("build", exitClean, "4 compiled")
			p.save("src/b.frag", fragment("", "2"))
			p.expect("lint", exitClean)
			p.expect("build", exitClean, "0 compiled, 4 cached")

			p.save("lib/deep.glsl", "// two\n")
			p.expect("lint", exitFailed, "lib/deep.glsl was changed since the build; run spvdb build again")
			p.expect("lint .", exitFindings, "lib/deep.glsl was changed since the build")
			p.expect("build", exitClean, "1 compiled, 3 cached")

			p.save("src/tint.glsl", "// found before the other\n")
			p.expect("lint", exitFailed, "src/tint.glsl was added")
			p.expect("build", exitClean, "2 compiled, 2 cached")

			require.NoError(t, os.Rename(filepath.Join(p.dir, "src/b.frag"), filepath.Join(p.dir, "src/b.off")))
			p.save("spvdb.toml", policy+"defines = { X = true }")
			p.expect("lint", exitFailed, "other variants of src/a.frag")
			p.expect("build", exitClean, "0 compiled, 1 cached")
			assert.Equal(t, []string{"src/a.frag!/X=1"}, p.rows("SELECT path FROM files"))

			p.save("src/new.frag", fragment("", "3"))
			p.expect("lint", exitFailed, "src/new.frag is not in the last build")
			require.NoError(t, os.Truncate(filepath.Join(p.dir, ".spvdb/build/src/a.frag"), 900))
			p.expect("build", exitClean, "2 compiled, 0 cached")
		})
	}
}

func TestAVariantThatFailsIsToldOnceAndPassesNoAudit(t *testing.T) {
	p := newProject(t, "glslc", "spvdb.toml", "[[shaders]]\nsources = ['*.frag']\ndefines = { A = [0, 1], B = [0.5, 2.0] }",
		"-a b.frag", fragment("#include \"inc.glsl\"", "B"), "inc.glsl", "\n")
	p.expect("build --out out", exitClean)
	p.save("inc.glsl", "#if A\nfloat f() { return typo; }\n#endif\n")
	out := p.expect("build --out out", exitFindings, "2 compiled, 0 cached, 2 failed",
		"inc.glsl:2: error: 'typo' : undeclared identifier (in 2 of 4 variants, all with A=1)")
	assert.Equal(t, 1, strings.Count(out, "typo"))
	assert.FileExists(t, filepath.Join(p.dir, "out/-a b.frag/A=0,B=2.0.spv"))
	assert.NoFileExists(t, filepath.Join(p.dir, "out/-a b.frag/A=1,B=2.0.spv"))
	p.expect("audit --profile android-2022", exitFindings, "did not compile: inc.glsl:2")
	p.expect("build", exitFindings, "2 cached, 2 failed", "typo")
}

func TestTablesOfOneSourceNeedNames(t *testing.T) {
	table := func(name, entry string) string {
		return "[[shaders]]\nname = '" + name + "'\nsources = ['../a.hlsl']\ncompiler = 'glslang'\nflags = ['-S', 'comp', '-e', '" + entry + "']\n"
	}
	p := newProject(t, "glslang", "a.hlsl", "[numthreads(1,1,1)] void One() {}\n[numthreads(2,1,1)] void Two() {}\n",
		"in/spvdb.toml", table("", "One")+table("", "Two"))
	p.expect("build --policy in/spvdb.toml", exitFailed, "give each a name")
	p.save("in/spvdb.toml", table("one", "One")+table("two", "Two"))
	p.expect("build --policy in/spvdb.toml", exitClean)
	assert.Equal(t, []string{"_up_/a.hlsl!/one,One", "_up_/a.hlsl!/two,Two"},
		p.rows("SELECT path, entry_point FROM files JOIN entry_points USING (module_id) ORDER BY 1"))
}

func TestBuildRefusesBeforeItCompiles(t *testing.T) {
	p := newProject(t, "", "a.frag", fragment("", "1"))
	p.expect("build", exitFailed, "there is no spvdb.toml")
	program, err := exec.LookPath("spvdb")
	require.NoError(t, err)
	t.Setenv("PATH", filepath.Dir(program))
	var switches string
	for _, name := range "ABCDEFGHIJKLMNOPQ" {
		switches += "defines." + string(name) + " = [0, 1]\n"
	}
	for rest, want := range map[string]string{
		"":                        "a.frag needs glslc or glslang, and there is none on PATH; glslc comes with the Vulkan SDK",
		switches:                  "131072 variants, and the limit is 65536",
		"compiler = './glslc'":    "must be glslc, glslang, dxc or slangc",
		"defines = { A = [] }":    "no value",
		"defines = { 'A B' = 1 }": "not a macro's name",
		`defines.A = "1\n#x"`:     "not one line",
		"defines.A = [1, '1']":    "twice",
		"compiler = 'glslc'\nflags = ['-o', '../x']": `flag "-o" is not one`,
		"[[shaders]]\nsources = ['*.vert']":          "shaders 2: *.vert: no file matches it",
	} {
		p.save("spvdb.toml", "[[shaders]]\nsources = ['*.frag']\n"+rest)
		p.expect("build", exitFailed, want)
	}
	assert.NoDirExists(t, filepath.Join(p.dir, ".spvdb"))
}

func TestBuildWritesThroughNoLinkInItsCache(t *testing.T) {
	p := newProject(t, "glslc", "spvdb.toml", "[[shaders]]\nsources = ['src/*.frag']", "src/a.frag", fragment("", "1"))
	for _, link := range []string{".spvdb", ".spvdb/build", ".spvdb/build/src"} {
		require.NoError(t, os.Symlink(filepath.Join(p.dir, "src"), filepath.Join(p.dir, link)))
		if link == ".spvdb/build/src" {
			p.expect("build", exitClean)
			continue
		}
		p.expect("build", exitFailed, "is a link")
		require.NoError(t, os.Remove(filepath.Join(p.dir, link)))
		require.NoError(t, os.Mkdir(filepath.Join(p.dir, link), 0o777))
	}
	sources, err := os.ReadDir(filepath.Join(p.dir, "src"))
	require.NoError(t, err)
	assert.Len(t, sources, 1)
	assert.Equal(t, fragment("", "1"), string(spvtest.Read(t, filepath.Join(p.dir, "src/a.frag"))))
}

func TestWatchBuildsAndLintsOnEachSave(t *testing.T) {
	p := newProject(t, "glslc", "spvdb.toml", "[[shaders]]\nsources = ['**/*.frag']", "a.frag", fragment("#include \"inc/f.glsl\"", "f()"))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "spvdb", "build", "--watch")
	pipe, err := cmd.StdoutPipe()
	require.NoError(t, err)
	cmd.Dir, cmd.Stderr = p.dir, cmd.Stdout
	require.NoError(t, cmd.Start())
	lines := bufio.NewScanner(pipe)
	await := func(text string) {
		var seen string
		for !strings.Contains(seen, text) || !strings.Contains(lines.Text(), "watching") {
			require.True(t, lines.Scan(), "no %q in:\n%s", text, seen)
			seen += lines.Text() + "\n"
		}
	}
	await("a.frag:3: error")
	p.save("inc/f.glsl", "float f() { if (gl_FragCoord.x > 1.0) return 0.0;\nreturn dFdx(gl_FragCoord.y); }\n")
	await("inc/f.glsl:2: warning")
	p.save("new/deep/b.frag", fragment("", "1"))
	await("1 compiled, 1 cached")
	p.save("spvdb.toml", "[[shaders]]\nsorces = []")
	await("unknown key")
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	assert.NoError(t, cmd.Wait())
}

func TestADashReadsStandardInput(t *testing.T) {
	run := func(input []byte, args ...string) (int, string) {
		cmd := exec.Command("spvdb", args...)
		cmd.Dir, cmd.Stdin = t.TempDir(), bytes.NewReader(input)
		out, err := cmd.CombinedOutput()
		return statusOf(err), string(out)
	}
	module := spvtest.Compute("OpCapability Float64")
	for _, c := range []struct {
		input         []byte
		command, want string
		status        int
	}{
		{module, "show -", "<stdin>", exitClean},
		{module, "lint -", "1 file", exitClean},
		{module, "audit - --deny Float64", "<stdin>", exitFindings},
		{module[:50], "lint -", "<stdin>", exitFindings},
		{module, "lint - .", "no other path", exitFailed},
		{nil, "lint -", "standard input is empty", exitFailed},
		{[]byte("some words"), "lint -", "no SPIR-V module", exitFailed},
		{[]byte("some words"), "show -", "<stdin> holds no SPIR-V module", exitFailed},
	} {
		status, out := run(c.input, strings.Fields(c.command)...)
		assert.Equal(t, c.status, status, out)
		assert.Contains(t, out, c.want)
	}
}
