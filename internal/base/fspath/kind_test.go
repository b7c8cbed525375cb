package fspath

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestModesOfWindows(t *testing.T) {
	const junctionOrCloudFile, cloudFolder = fs.ModeIrregular | 0o666, fs.ModeIrregular | fs.ModeDir
	assert.True(t, IsFile(junctionOrCloudFile))
	assert.True(t, MayBeLink(junctionOrCloudFile))
	assert.False(t, MayBeLink(cloudFolder))
	for _, mode := range []fs.FileMode{cloudFolder, fs.ModeNamedPipe, fs.ModeSocket, fs.ModeDevice | fs.ModeCharDevice} {
		assert.False(t, IsFile(mode), mode)
	}
}

func TestJunctionsAreFollowed(t *testing.T) {
	dir := Real(t.TempDir())
	at := func(name string) string { return filepath.Join(dir, name) }
	targets := map[string]string{at("current"): at("next"), at("next"): at("v2"), at("loop"): at("loop")}
	require.NoError(t, os.MkdirAll(at("v2/sub"), 0o777))
	for name := range targets {
		// As at a junction, EvalSymlinks stops at a file, and fails on a path through it.
		require.NoError(t, os.WriteFile(name, nil, 0o666))
	}
	windows := junctions(func(name string) (string, bool) { return targets[name], targets[name] != "" })
	for name, want := range map[string]string{"current": "v2", "current/sub/new": "v2/sub/new", "v2": "v2", "loop/a": "loop/a"} {
		assert.Equal(t, at(want), windows.real(at(name), 8), name)
	}
}
