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
	consoleBlock  = regexp.MustCompile("(?s)```console\n(.*?)```")
	compilerBlock = regexp.MustCompile("(?s)```shell-session\n(.*?)```") // its commands need glslc
	firstCommand  = regexp.MustCompile(`go run \./cmd/spvdb ([^#\n]*)`)
	policyBlock   = regexp.MustCompile("(?s)```toml\n(.*?)```")
	seconds       = regexp.MustCompile(`\(\d+\.\d s\)`)
)

func copyOfTestdata(t *testing.T) string {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(spvtest.Repo("testdata"))))
	return dir
}

// runBlocks runs the commands of a page's blocks. Each must print what follows it, where "..." stands for any lines.
func runBlocks(t *testing.T, dir, page string, blocks *regexp.Regexp, env ...string) (commands int) {
	for _, block := range blocks.FindAllStringSubmatch(string(spvtest.Read(t, page)), -1) {
		for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			if folder, moves := strings.CutPrefix(command, "cd "); moves {
				dir = filepath.Join(dir, folder)
				continue
			}
			cmd := exec.Command("sh", "-c", command)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
			out, err := cmd.CombinedOutput()
			assert.Contains(t, []int{exitClean, exitFindings}, statusOf(err), command)
			pattern := strings.ReplaceAll(regexp.QuoteMeta(seconds.ReplaceAllString(strings.TrimSpace(shown), "")), `\.\.\.`, "(?s:.*)")
			assert.Regexp(t, "^"+pattern+"$", seconds.ReplaceAllString(strings.TrimSpace(string(out)), ""), command)
			commands++
		}
	}
	return commands
}

func TestTheManualsCommandsPrintWhatItShows(t *testing.T) {
	pages, err := filepath.Glob(spvtest.Repo("docs/*.md"))
	require.NoError(t, err)
	dir, commands := copyOfTestdata(t), 0
	status, out := spvdb(dir, strings.Fields(firstCommand.FindStringSubmatch(string(spvtest.Read(t, spvtest.Repo("README.md"))))[1])...)
	require.Zero(t, status, out)
	for _, page := range append([]string{spvtest.Repo("README.md")}, pages...) {
		commands += runBlocks(t, dir, page, consoleBlock)
	}
	assert.Greater(t, commands, 5)
}

func TestTheReadmeLeadsFromGLSLToAFinding(t *testing.T) {
	path := os.Getenv("PATH") + string(os.PathListSeparator) + filepath.Dir(spvtest.Peer(t, "glslc"))
	assert.Equal(t, 3, runBlocks(t, copyOfTestdata(t), spvtest.Repo("README.md"), compilerBlock, "PATH="+path))
}

func TestTheManualsPolicyRuns(t *testing.T) {
	policy := policyBlock.FindStringSubmatch(string(spvtest.Read(t, spvtest.Repo("docs/audit.md"))))[1]
	dir := spvtest.Files{"spvdb.toml": []byte(policy)}.Write(t, t.TempDir())
	require.NoError(t, os.CopyFS(filepath.Join(dir, "shaders"), os.DirFS(spvtest.Repo("testdata/shaders"))))
	status, out := spvdb(dir, "audit", "shaders", "--write-baseline", "spvdb-baseline.json")
	assert.Zero(t, status, out)
	assert.Contains(t, out, "waived")
}
