package lint_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

var workgroupRules = []string{"divergent-barrier", "shared-race", "uninitialized-shared", "out-of-bounds"}

var verdictMark = regexp.MustCompile(`// ((?:error|warning) [a-z-]+)(?:: (.*))?$`)

func TestWorkgroupTrials(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/workgroup.txtar")
	require.NoError(t, err)
	for _, file := range archive.Files[1:] {
		s := shader{"workgroup", file.Name, string(archive.Files[0].Data) + string(file.Data)}
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			var want []string
			witnesses := map[int]string{}
			for i, line := range strings.Split(s.text, "\n") {
				if match := verdictMark.FindStringSubmatch(line); match != nil {
					want, witnesses[i+1] = append(want, fmt.Sprint(match[1], " ", i+1)), match[2]
				}
			}
			plain := s.compiled(t, "", "-g")
			for _, module := range []string{plain, s.optimised(t, plain)} {
				var got []string
				for _, h := range hazardsOf(t, spvtest.Read(t, module)) {
					if !slices.Contains(workgroupRules, h.Rule.Name) {
						continue
					}
					got = append(got, fmt.Sprint(h.Severity, " ", h.Rule.Name, " ", h.SourceLine))
					if witness := witnesses[h.SourceLine]; witness != "" && module == plain {
						assert.Equal(t, witness, h.Witness)
					}
				}
				assert.ElementsMatch(t, want, got, filepath.Base(module))
			}
		})
	}
}

func TestSharedTwinsOfTheWorkgroupRules(t *testing.T) {
	dir := spvtest.Shared(t, "hazards/more")
	tried := 0
	for _, row := range spvtest.Table(t, filepath.Join(dir, "expected.tsv")) {
		cells := strings.Split(row, "|")
		if !slices.Contains(workgroupRules, cells[1]) {
			continue
		}
		tried++
		for _, suffix := range []string{".spv", ".opt.spv"} {
			assert.Equal(t, []string{cells[1] + " " + cells[3]}, rulesAndLines(t, filepath.Join(dir, cells[0]+".bad"+suffix)), cells[0])
			assert.Empty(t, rulesAndLines(t, filepath.Join(dir, cells[0]+".good"+suffix)), cells[0])
		}
	}
	assert.Equal(t, 10, tried)
}
