//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestTheRecipeForAPullRequest(t *testing.T) {
	recipe := regexp.MustCompile("(?s)```sh\n(.*?)```").FindSubmatch(spvtest.Read(t, spvtest.Repo("docs/diff.md")))[1]
	for folder, want := range map[string]int{"shaders-before": exitClean, "shaders": exitFindings} {
		dir := t.TempDir()
		status, out := spvdb(dir, "ingest", "--label", "nightly", spvtest.Repo("testdata/shaders-before"))
		require.Zero(t, status, out)
		require.NoError(t, os.CopyFS(filepath.Join(dir, "out"), os.DirFS(spvtest.Repo("testdata/"+folder))))
		job := exec.Command("sh", "-c", string(recipe))
		job.Dir = dir
		assert.Equal(t, want, statusOf(job.Run()))
		verdict := map[int]string{exitClean: "The gate passed", exitFindings: "The gate failed"}[want]
		assert.Contains(t, string(spvtest.Read(t, filepath.Join(dir, "comment.md"))), verdict)
	}
}

func TestTheSARIFOfADiffMeetsItsSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(spvtest.Env(t, "SPVDB_SARIF_SCHEMA"))
	require.NoError(t, err)
	for _, old := range []string{"shaders", "shaders-before"} {
		_, out := spvdb(spvtest.Repo("testdata"), "diff", old, "shaders", "--format", "sarif")
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(out))
		require.NoError(t, err, out)
		assert.NoError(t, schema.Validate(document), out)
	}
}
