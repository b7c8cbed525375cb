//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	policyBlock  = regexp.MustCompile("(?s)```toml\n(.*?)```")
	seconds      = regexp.MustCompile(`\(\d+\.\d s\)`)
)

// Each command in a console block must print what follows it, where "..." stands for any lines.
func TestTheManualsCommandsPrintWhatItShows(t *testing.T) {
	pages, err := filepath.Glob(spvtest.Repo("docs/*.md"))
	require.NoError(t, err)
	dir, commands := t.TempDir(), 0
	require.NoError(t, os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(spvtest.Repo("testdata"))))
	for _, page := range append([]string{spvtest.Repo("README.md")}, pages...) {
		for _, block := range consoleBlock.FindAllStringSubmatch(string(spvtest.Read(t, page)), -1) {
			for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				cmd := exec.Command("sh", "-c", command)
				cmd.Dir = dir
				out, err := cmd.CombinedOutput()
				assert.Contains(t, []int{exitClean, exitFindings}, statusOf(err), command)
				pattern := strings.ReplaceAll(regexp.QuoteMeta(seconds.ReplaceAllString(strings.TrimSpace(shown), "")), `\.\.\.`, "(?s:.*)")
				assert.Regexp(t, "^"+pattern+"$", seconds.ReplaceAllString(strings.TrimSpace(string(out)), ""), command)
				commands++
			}
		}
	}
	assert.Greater(t, commands, 5)
}

func TestTheManualsPolicyRuns(t *testing.T) {
	policy := policyBlock.FindStringSubmatch(string(spvtest.Read(t, spvtest.Repo("docs/audit.md"))))[1]
	dir := spvtest.Files{"spvdb.toml": []byte(policy)}.Write(t, t.TempDir())
	require.NoError(t, os.CopyFS(filepath.Join(dir, "shaders"), os.DirFS(spvtest.Repo("testdata/shaders"))))
	status, out := spvdb(dir, "audit", "shaders", "--write-baseline", "spvdb-baseline.json")
	assert.Zero(t, status, out)
	assert.Contains(t, out, "waived")
}
