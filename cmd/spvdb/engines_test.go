package main

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/packtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func succeeds(t *testing.T, dir string, args ...string) string {
	t.Helper()
	status, out := spvdb(dir, args...)
	require.Zero(t, status, out)
	return out
}

func TestUnitysVariantsAreDefinesAndPipelines(t *testing.T) {
	u, vertex := packtest.Unity6, spvtest.Shader("Vertex")
	unfed := spvtest.Shader("Fragment", spvtest.Use("uv", "Input", "vec2<f32>", "Location 10"))
	level := u.File(
		u.Shader("Game/Lit", packtest.UnityStages([]string{"FOG"}, vertex, spvtest.Shader("Fragment"))),
		u.Shader("Game/Broken", packtest.UnityStages(nil, vertex, unfed)))
	dir := spvtest.Files{"game/level0": level}.Write(t, t.TempDir())
	succeeds(t, dir, "ingest", "game")
	assert.Equal(t, []string{"level0!/Game/Lit/0+FOG/fragment,FOG,1", "level0!/Game/Lit/0+FOG/vertex,FOG,1"},
		rowsOf(t, dir, "SELECT path, name, value FROM defines ORDER BY path"))
	assert.Equal(t, []string{
		"Game/Broken/0,Fragment,level0!/Game/Broken/0/fragment", "Game/Broken/0,Vertex,level0!/Game/Broken/0/vertex",
		"Game/Lit/0+FOG,Fragment,level0!/Game/Lit/0+FOG/fragment", "Game/Lit/0+FOG,Vertex,level0!/Game/Lit/0+FOG/vertex",
	}, rowsOf(t, dir, "SELECT name, stage, module_path FROM pipelines JOIN pipeline_stages USING (pipeline_id) ORDER BY 1, 2"))

	for _, audit := range [][]string{{"audit"}, {"audit", "game"}} {
		status, out := spvdb(dir, append(audit, "--profile", "android-2022")...)
		assert.Equal(t, 1, status, out)
		assert.Contains(t, out, "interface")
		assert.Contains(t, out, "Game/Broken/0")
		assert.NotContains(t, out, "Game/Lit")
	}
	assert.NotContains(t, succeeds(t, dir, "audit", "game", "--profile", "android-2022", "--exclude", "level0!/Game/Broken"), "missing")
}

func TestAChangeToAPieceOrANumberedArchiveMakesADatabaseStale(t *testing.T) {
	t.Parallel()
	build := func(module []byte) spvtest.Files {
		shader := packtest.VCS(64, packtest.VCSBlock(nil, module))
		files := packtest.VPK(2, "pak", spvtest.Files{"a_vulkan_50_cs.vcs": shader, "b_vulkan_50_cs.vcs": shader})
		level := packtest.Unity6.File(packtest.Unity6.ComputeShader("Blur", module))
		files["level0.split0"], files["level0.split1"] = level[:100], level[100:]
		return files
	}
	module := spvtest.Compute()
	const generatorAt = 8
	before := build(module)
	module[generatorAt]++
	after := build(module)

	cases := map[string]string{"level0.split1": "level0.split0", "pak_000.vpk": "pak_dir.vpk"}
	dir := t.TempDir()
	for part := range cases {
		before.Write(t, filepath.Join(dir, part, "game"))
	}
	time.Sleep(2100 * time.Millisecond) // until then, ingest trusts no file's times
	for part, head := range cases {
		dir := filepath.Join(dir, part)
		succeeds(t, dir, "ingest", "game")
		succeeds(t, dir, "audit", "--deny", "Float64")
		require.NoError(t, os.WriteFile(filepath.Join(dir, "game", part), after[part], 0o666))
		status, out := spvdb(dir, "audit", "--deny", "Float64")
		assert.Equal(t, 2, status, out)
		assert.Contains(t, out, head+" was changed")

		require.NoError(t, os.Remove(filepath.Join(dir, "game", part)))
		status, out = spvdb(dir, "ingest", "game")
		assert.Equal(t, 1, status, out)
		assert.Contains(t, out, part+" is missing")
	}
}

func TestADictionaryIsNamedOnceAndRemembered(t *testing.T) {
	dictionary := packtest.ZstdDictionary(0x255df362)
	dir := spvtest.Files{
		"valve.dict": dictionary, "notes.txt": []byte("no dictionary"),
		"game/a_vulkan_50_cs.vcs": packtest.VCS(69, packtest.VCSBlock(dictionary, spvtest.Compute())),
	}.Write(t, t.TempDir())
	status, out := spvdb(dir, "ingest", "game")
	assert.Equal(t, 1, status, out)
	assert.Contains(t, out, "0x255DF362")
	status, out = spvdb(dir, "ingest", "game", "--vcs-dictionary", "notes.txt")
	assert.Equal(t, 2, status, out)
	assert.Contains(t, out, "notes.txt is not a zstd dictionary")

	succeeds(t, dir, "audit", "game", "--deny", "Float64", "--vcs-dictionary", "valve.dict")
	succeeds(t, dir, "ingest", "game", "--vcs-dictionary", "valve.dict")
	succeeds(t, filepath.Join(dir, "game"), "ingest", ".", "--db", "../spv.db", "--rehash")
	succeeds(t, dir, "audit", "--deny", "Float64")
	succeeds(t, dir, "dis", "a_vulkan_50_cs.vcs!/combo0/0")

	status, out = spvdb(dir, "ingest", "game", "--vcs-dictionary", "", "--rehash")
	assert.Equal(t, 1, status, out)
}
