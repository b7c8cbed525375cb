package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/policy"
)

// project makes the folders project/s and beside, and returns the one above them.
func project(t *testing.T) string {
	top := fspath.Real(t.TempDir())
	require.NoError(t, os.MkdirAll(filepath.Join(top, "project", "s"), 0o777))
	require.NoError(t, os.MkdirAll(filepath.Join(top, "beside"), 0o777))
	return filepath.ToSlash(top)
}

func load(t *testing.T, top, text string) (*policy.Policy, error) {
	path := filepath.Join(top, "project", "spvdb.toml")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	return policy.Load(path)
}

func TestEveryTableTakesEverySpellingOfAPath(t *testing.T) {
	top := project(t)
	for pattern, file := range map[string]string{
		"s/a.spv":                "s/a.spv",
		"/s/a.spv":               "s/a.spv",
		"./s//a.spv":             "s/a.spv",
		"s/./a.spv":              "s/a.spv",
		"x/../s/a.spv":           "s/a.spv",
		"../project/s/a.spv":     "s/a.spv",
		top + "/project/s/a.spv": "s/a.spv",
		top + "/project/a.spv":   "a.spv",
		top + "/beside/a.spv":    "../beside/a.spv",
		"/unbuilt/a.spv":         "unbuilt/a.spv",
	} {
		p, err := load(t, top, fmt.Sprintf(`
			override = [{paths = [%[1]q]}]
			waiver = [{rule = "limit", reason = "r", paths = [%[1]q]}]
			pipeline = [{stages = [%[1]q]}]`, pattern))
		require.NoError(t, err, pattern)
		for spelling, want := range map[string]bool{file: true, "other/" + file: false} {
			assert.Equal(t, want, p.Overrides[0].Covers(policy.Name{spelling}), "%s on %s", pattern, spelling)
			assert.Equal(t, want, p.WaiversFor([]policy.Name{{spelling}}) != nil, "%s on %s", pattern, spelling)
			_, matches := p.Pipelines[0].Patterns[0].Match("", spelling)
			assert.Equal(t, want, matches, "%s on %s", pattern, spelling)
		}
	}
}

func TestAFolderCoversWhatIsInIt(t *testing.T) {
	top := project(t)
	for _, pattern := range []string{".", "./", "s", "s/", "*.spv", top + "/project", top + "/project/s/", top + "/project/**/*.spv"} {
		p, err := load(t, top, fmt.Sprintf("override = [{paths = [%q]}]", pattern))
		require.NoError(t, err)
		assert.True(t, p.Overrides[0].Covers(policy.Name{"s/deep/a.spv"}), pattern)
	}
}

func TestAFileHasOneNameWhateverItsRoot(t *testing.T) {
	top := project(t)
	p, err := load(t, top, "lint = true")
	require.NoError(t, err)
	namer := p.Namer(filepath.FromSlash)
	for root, path := range map[string]string{top: "project/s/a.spv", top + "/project": "s/a.spv", top + "/project/s": "a.spv"} {
		assert.Equal(t, []policy.Name{{"s/a.spv"}}, namer.Names(root, path, nil), root)
	}
}

func TestPathsOfAnotherMachineAreAstray(t *testing.T) {
	top := project(t)
	p, err := load(t, top, "lint = true")
	require.NoError(t, err)
	for _, pattern := range []string{"/no-such-machine/s/a.spv", top + "/gone/{name}.spv", "Q:/work/**", "~/s/a.spv"} {
		assert.Equal(t, pattern, p.Astray([]string{"s/a.spv", pattern}))
	}
	assert.Empty(t, p.Astray([]string{"unbuilt/**", "/s/unbuilt/**", "/*.spv", top + "/beside/{name}.spv", top + "/beside/a.zip!/s/a.spv"}))
}

func TestRefusals(t *testing.T) {
	top := project(t)
	for text, want := range map[string]string{
		`pipeline = [{stages = ["#main"]}]`:         `pipeline 1: stage "#main" names no file`,
		`pipeline = [{stages = ['s\a.spv']}]`:       "forward slashes",
		`pipeline = [{stagse = ["a.spv"]}]`:         "stages",
		`override = [{profiles = []}]`:              "override 1: it has no paths",
		`rule = [{name = "Limit", sql = "select"}]`: "a name that no other rule has",
		`severity = {Unreadable = "off"}`:           "always an error",
	} {
		_, err := load(t, top, text)
		assert.ErrorContains(t, err, want, text)
	}
}
