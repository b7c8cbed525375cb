package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestVariantsOfACompiledShader(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "src"), os.DirFS(spvtest.Repo("testdata/variants"))))
	build := filepath.Join(dir, "build")
	require.NoError(t, os.Mkdir(build, 0o777))
	for i := range 16 {
		defines := fmt.Sprintf("-DSHADOWS=%d -DSHADOW_TAPS=%d -DALPHA_TEST=%d -DDEBUG_DEAD=%d", i&1, 4+i&2*2, i>>2&1, i>>3)
		args := append(strings.Fields(defines), "-V", "-Os", "-g", "-DNORMAL_MAP=1", "../src/lit.frag", "-o", fmt.Sprintf("lit%02d.spv", i))
		spvtest.Run(t, build, "glslang", args...)
	}
	status, out := spvdb(dir, "ingest", "build")
	require.Zero(t, status, out)

	_, out = spvdb(dir, "variants")
	assert.Contains(t, out, "src/lit.frag: 16 variants, 6 distinct\n")
	assert.Contains(t, out, "  SHADOW_TAPS matters only with SHADOWS=1\n")
	assert.Regexp(t, `  SHADOW_TAPS=8 costs \d+ executed instructions and 4 samples\n`, out)
	assert.Contains(t, out, "  DEBUG_DEAD never matters\n")

	_, out = spvdb(dir, "lint")
	assert.Equal(t, 1, strings.Count(out, "src/inc/shadow.glsl:6: warning"), out)
	assert.Contains(t, out, "in 8 of 16 variants, all with SHADOWS=1;")
	assert.Equal(t, 1, strings.Count(out, "src/lit.frag:22: warning"), out)
	assert.Contains(t, out, "in 8 of 16 variants, all with ALPHA_TEST=1;")
}
