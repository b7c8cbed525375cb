package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/app/export"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/schema"
)

// printAnswers follows the recipe. It reads queries, and writes their rows as [dbtest.Lines] would.
const printAnswers = `
import json, sys
spell = lambda value: "NULL" if value is None else str(value)
lines = ["|".join(map(spell, row)) for query in json.load(sys.stdin) for row in spark.sql(query).collect()]
json.dump(lines, open("answers.json", "w"))
`

// spark runs the recipe of docs/scale.md beside the folder "lake", and then the queries.
func spark(t *testing.T, home, dir string, queries []string) []string {
	_, recipe, _ := strings.Cut(string(spvtest.Read(t, spvtest.Repo("docs/scale.md"))), "```python\n")
	recipe, _, _ = strings.Cut(recipe, "```")
	input, err := json.Marshal(queries)
	require.NoError(t, err)

	cmd := exec.CommandContext(t.Context(), filepath.Join(home, "bin", "python"), "-c", recipe+printAnswers)
	cmd.Dir, cmd.Stdin = dir, bytes.NewReader(input)
	path := filepath.Join(home, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
	cmd.Env = append(os.Environ(), "PATH="+path, "JAVA_HOME="+filepath.Join(home, "lib", "jvm"), "SPARK_LOCAL_IP=127.0.0.1")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)

	var lines []string
	require.NoError(t, json.Unmarshal(spvtest.Read(t, filepath.Join(dir, "answers.json")), &lines))
	return lines
}

func TestSparkReadsTwoMachinesAsOneDatabase(t *testing.T) {
	home := spvtest.Env(t, "SPVDB_SPARK")
	dir, together := t.TempDir(), dbtest.New(t)
	for label, folder := range map[string]string{"east": "testdata", "west": "testdata/shaders"} {
		machine := dbtest.New(t)
		machine.Ingest(ingest.Options{Label: label}, spvtest.Repo(folder))
		together.Ingest(ingest.Options{Label: label}, spvtest.Repo(folder))
		exportTo(t, machine, filepath.Join(dir, "lake"), export.All)
	}

	queries := []string{
		`SELECT label, capability, count(*) FROM files JOIN capabilities USING (module_id) GROUP BY label, capability`,
		`SELECT label, path, sha256, module_size FROM files JOIN modules USING (module_id)`,
		`SELECT label, path, position, opcode, result_id, ext_op, operands FROM files JOIN instructions USING (module_id)`,
		`SELECT kind, name, count(*), sum(is_id), max(ordinal) FROM operands GROUP BY kind, name`,
		`SELECT path, name, descriptor_set, binding, descriptor_type FROM files JOIN bindings USING (module_id) WHERE accessed = 1`,
		`SELECT path, type, bits FROM files JOIN constants USING (module_id) WHERE value IN (0.1, -2.5)`,
	}
	for _, r := range schema.Relations() { // reads every column of every file
		counts := []string{"count(*)"}
		for _, c := range r.Columns {
			if c.Type != "mixed" {
				counts = append(counts, "count("+c.Name+")")
			}
		}
		queries = append(queries, fmt.Sprintf("SELECT '%s', %s FROM %[1]s", r.Name, strings.Join(counts, ", ")))
	}
	dbtest.Same(t, together.Rows(strings.Join(queries, ";")), spark(t, home, dir, queries))
}
