package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

func TestMain(m *testing.M) {
	load.CommitEvery = 5 * time.Millisecond // so that a small corpus has commits to be killed between
	testscript.Main(m, map[string]func(){"spvdb": main})
}

func statusOf(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	} else if err != nil {
		return -2
	}
	return 0
}

// spvdb runs the program in dir, and returns its exit status and all that it wrote.
func spvdb(dir string, args ...string) (int, string) {
	cmd := exec.Command("spvdb", args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return statusOf(err), string(out)
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptsIn("testdata/script")) }

func scriptsIn(dir string) testscript.Params {
	write := func(ts *testscript.TestScript, name string, data []byte) {
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(name)), 0o777))
		ts.Check(os.WriteFile(ts.MkAbs(name), data, 0o666))
	}
	return testscript.Params{
		Dir: spvtest.Repo(dir),
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", spvtest.Repo("testdata"))
			return os.CopyFS(filepath.Join(env.WorkDir, "demo"), os.DirFS(spvtest.Repo("testdata/shaders")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS ARG... runs spvdb.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if status := statusOf(ts.Exec("spvdb", args[1:]...)); strconv.Itoa(status) != args[0] {
					ts.Fatalf("exit status %d", status)
				}
			},
			// shader FILE [ASSEMBLY...] writes a compute shader.
			"shader": func(ts *testscript.TestScript, _ bool, args []string) {
				write(ts, args[0], spvtest.Compute(args[1:]...))
			},
			// stage MODEL FILE [ASSEMBLY...] writes a shader of any stage.
			"stage": func(ts *testscript.TestScript, _ bool, args []string) {
				write(ts, args[1], spvtest.Shader(args[0], args[2:]...))
			},
			// hashof PATH KIND sets HASH to that of a stored file, and SHOUTED to its start as a crash report has it.
			"hashof": func(ts *testscript.TestScript, _ bool, args []string) {
				const query = "SELECT hash FROM files JOIN hashes USING (module_id) WHERE root || '/' || path = :path AND kind = :kind LIMIT 1"
				ts.Check(ts.Exec("spvdb", "query", query, "-p", "path="+args[0], "-p", "kind="+args[1], "--format", "csv"))
				hash := strings.Fields(ts.ReadFile("stdout"))[1]
				ts.Setenv("HASH", hash)
				ts.Setenv("SHOUTED", "0X"+strings.ToUpper(hash[:10]))
			},
			// notepad FILE saves it again with a byte-order mark and CRLF.
			"notepad": func(ts *testscript.TestScript, _ bool, args []string) {
				write(ts, args[0], []byte("\ufeff"+strings.ReplaceAll(ts.ReadFile(args[0]), "\n", "\r\n")))
			},
		},
	}
}

func TestEveryCommandHasAnExampleAndIsInTheManual(t *testing.T) {
	manual := string(spvtest.Read(t, spvtest.Repo("docs/commands.md")))
	for _, cmd := range newRoot(&app{}).Commands() {
		assert.Contains(t, cmd.Example, "spvdb "+cmd.Name())
		assert.Contains(t, manual, "| `"+cmd.Name())
	}
}

func TestSARIFMeetsItsSchema(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(spvtest.Env(t, "SPVDB_SARIF_SCHEMA"))
	require.NoError(t, err)
	dir := spvtest.Files{
		"bad/a b#{0}.spv": spvtest.Compute("OpCapability Float64; OpExecutionMode %main LocalSize 1 1 100"), "bad/empty.spv": nil, "good/a.spv": spvtest.Compute(),
		"spvdb.toml": []byte("[[rule]]\nname = 'own'\nseverity = 'warning'\nsql = 'SELECT 1 AS subject'\n"),
	}.Write(t, t.TempDir())
	for _, args := range [][]string{{"bad"}, {"good"}, {"good", "--no-policy"}} {
		_, out := spvdb(dir, append([]string{"audit", "--format", "sarif", "--profile", "android-2022"}, args...)...)
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(out))
		require.NoError(t, err, out)
		assert.NoError(t, schema.Validate(document), out)
	}
}
