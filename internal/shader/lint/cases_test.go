package lint_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const fragmentDeclarations = `layout(binding = 0) uniform U { vec4 v[4]; int n; int m; } u;
layout(location = 0) in vec4 uv;
layout(location = 0) out vec4 color;
`

var mark = regexp.MustCompile(`// ([a-z-]+)(, unless optimised)?$`)

func TestUndefinedValues(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/cases.txtar")
	require.NoError(t, err)
	for _, file := range archive.Files {
		text := string(file.Data)
		if strings.HasSuffix(file.Name, ".frag") {
			text = fragmentDeclarations + text
		}
		if !strings.HasSuffix(file.Name, ".hlsl") {
			text = "#version 460\n" + text
		}
		t.Run(file.Name, func(t *testing.T) {
			t.Parallel()
			checkMarkedLines(t, file.Name, text)
		})
	}
}

func checkMarkedLines(t *testing.T, name, text string) {
	var all, surviving []string
	for i, line := range strings.Split(text, "\n") {
		match := mark.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		all = append(all, fmt.Sprint(match[1], " ", i+1))
		if match[2] == "" {
			surviving = append(surviving, all[len(all)-1])
		}
	}
	s := shader{"cases", name, text}
	plain := s.compiled(t, "", "-g")
	assert.ElementsMatch(t, all, rulesAndLines(t, plain), "-g")
	assert.ElementsMatch(t, all, rulesAndLines(t, s.compiled(t, ".debuginfo", "-gVS")), "-gVS")
	optimised := rulesAndLines(t, s.optimised(t, plain))
	assert.Subset(t, optimised, surviving, "missed once optimised")
	assert.Subset(t, all, optimised, "false alarms once optimised")
}

func TestSharedTwins(t *testing.T) {
	dir := spvtest.Shared(t, "hazards/public")
	for _, row := range spvtest.Table(t, filepath.Join(dir, "expected.tsv")) {
		cells := strings.Split(row, "|")
		name, want, survives := cells[0], []string{cells[1] + " " + cells[3]}, cells[4] == "1"
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, want, rulesAndLines(t, filepath.Join(dir, name+".bad.spv")))
			if survives {
				assert.Equal(t, want, rulesAndLines(t, filepath.Join(dir, name+".bad.opt.spv")))
			}
			assert.Empty(t, rulesAndLines(t, filepath.Join(dir, name+".good.spv")))
			assert.Empty(t, rulesAndLines(t, filepath.Join(dir, name+".good.opt.spv")))
		})
	}
}
