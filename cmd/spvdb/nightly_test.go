//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestTheManualsNightlyJobFailsOnTheNightsThatGotWorse(t *testing.T) {
	page := string(spvtest.Read(t, spvtest.Repo("docs/builds.md")))
	job := regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(page)[1]
	dir := spvtest.Files{"spvdb.toml": []byte(`profiles = ["android-2022"]`)}.Write(t, t.TempDir())
	for night, want := range []struct {
		shader []byte
		status int
		says   string
	}{
		{adding(10), exitClean, "1 file"},
		{adding(10), exitClean, "1 unchanged"},
		{adding(15), exitFindings, "blur.spv"},
		{adding(15, "OpCapability Float64"), exitFindings, "day3:out/blur.spv"},
	} {
		spvtest.Files{"blur.spv": want.shader}.Write(t, filepath.Join(dir, "out"))
		cmd := exec.Command("sh", "-c", fmt.Sprintf("date() { echo day%d; }; git() { echo 4f1c2e9; }\n%s", night, job))
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		assert.Equal(t, want.status, statusOf(err), "%s", out)
		assert.Contains(t, string(out), want.says)
	}
}
