package audit_test

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/audit"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// layerCase is one file of testdata/layer.txtar, which describes its directives.
type layerCase struct {
	name, source string
	directives   map[string][]string
}

var directive = regexp.MustCompile(`(?m)^//! ([a-z ]+): (.*)\n`)

func readLayerCases(t *testing.T) map[string]layerCase {
	archive, err := txtar.ParseFile("testdata/layer.txtar")
	require.NoError(t, err)
	cases := map[string]layerCase{}
	for _, file := range archive.Files {
		c := layerCase{file.Name, directive.ReplaceAllString(string(file.Data), ""), map[string][]string{}}
		for _, match := range directive.FindAllStringSubmatch(string(file.Data), -1) {
			c.directives[match[1]] = strings.Fields(match[2])
		}
		require.NotContains(t, cases, c.name)
		cases[c.name] = c
	}
	return cases
}

func (c layerCase) first(directive, otherwise string) string {
	if values := c.directives[directive]; len(values) > 0 {
		return values[0]
	}
	return otherwise
}

// build returns the path of the case's module, with n for $N.
func (c layerCase) build(t *testing.T, n string) string {
	t.Helper()
	dir, env := t.TempDir(), "vulkan"+c.first("compile for", "1.2")
	source := strings.ReplaceAll(c.source, "$N", n)
	if filepath.Ext(c.name) == ".spvasm" {
		spvtest.Files{"module.spv": spvtest.Compute("Version 1.3", source)}.Write(t, dir)
	} else {
		spvtest.Files{c.name: []byte("#version 460\n" + source)}.Write(t, dir)
		spvtest.Run(t, dir, "glslang", "--quiet", "-V", "--target-env", env, "-o", "module.spv", c.name)
	}
	return filepath.Join(dir, "module.spv")
}

// pair is a pipeline and a device, with the subject that the audit must name if it is to fail.
type pair struct {
	label, n string
	device
	subject   string
	otherRule string // that the layer raises in place of the audit's
}

func (c layerCase) pairs(t *testing.T) []pair {
	minor, err := strconv.Atoi(strings.TrimPrefix(c.first("vulkan", "1.4"), "1."))
	require.NoError(t, err)
	always, needs, limit := c.directives["always without"], c.directives["needs"], c.directives["limit"]
	base := device{minor: minor, without: always}
	switch {
	case needs != nil:
		weak := device{minor: minor, without: slices.Concat(always, needs)}
		return []pair{{"with", "", base, "", ""}, {"without", "", weak, needs[0], c.first("layer raises", "")}}
	case limit != nil:
		return []pair{{"at", limit[1], base, "", ""}, {"over", limit[2], base, limit[0], ""}}
	case always != nil:
		return []pair{{"legal", "", base, "", ""}}
	}
	return nil // it only stands beside others
}

// neighbours are the stages that a stage cannot run without.
var neighbours = map[string][]string{
	".vert": {"plain.frag"},
	".tesc": {"plain.vert", "plain.tese", "plain.frag"},
	".tese": {"plain.vert", "plain.tesc", "plain.frag"},
	".geom": {"plain.vert", "plain.frag"},
	".frag": {"plain.vert"},
	".mesh": {"plain.frag"},
	".task": {"plain.mesh", "plain.frag"},
}

func TestTheAuditAgreesWithTheValidationLayer(t *testing.T) {
	l, cases := startLavapipe(t), readLayerCases(t)
	plain := map[string]string{}
	for name, c := range cases {
		if strings.HasPrefix(name, "plain.") {
			plain[name] = c.build(t, "")
		}
	}
	counts := map[bool]int{}
	for _, c := range cases {
		for _, p := range c.pairs(t) {
			counts[p.subject == ""]++
			t.Run(c.name+"/"+p.label, func(t *testing.T) {
				t.Parallel()
				files := []string{c.build(t, p.n)}
				for _, name := range neighbours[filepath.Ext(c.name)] {
					files = append(files, plain[name])
				}
				compareVerdicts(t, l, p, files)
			})
		}
	}
	t.Logf("%d pairs that pass, and %d that fail", counts[true], counts[false])
	assert.GreaterOrEqual(t, min(counts[true], counts[false]), 40)
}

func compareVerdicts(t *testing.T, l *lavapipe, p pair, files []string) {
	var shaders []audit.Shader
	for _, file := range files {
		shaders = append(shaders, audit.Shader{Name: file, SPIRV: spvtest.Read(t, file)})
	}
	findings, err := audit.Pipeline(audit.Options{Targets: l.target(t, p.device)}, shaders...)
	require.NoError(t, err)
	faults := slices.DeleteFunc(findings, func(f audit.Finding) bool { return f.Severity != audit.Error })
	raised, messages := l.create(t, p.device, files)
	if p.subject == "" {
		assert.Empty(t, raised, "the layer refuses it: %s", messages)
		assert.Empty(t, faults, "the audit refuses it")
		return
	}
	require.NotEmpty(t, raised, "the layer passes it; the audit says %v", faults)
	require.NotEmpty(t, faults, "the audit passes it; the layer says %s", messages)
	namesSubject := func(f audit.Finding) bool { return strings.Contains(f.Subject+" "+f.Message, p.subject) }
	assert.True(t, slices.ContainsFunc(faults, namesSubject), "the audit does not name %s: %v", p.subject, faults)
	sameRule := func(f audit.Finding) bool { return slices.Contains(raised, cmp.Or(p.otherRule, f.VUID)) }
	assert.True(t, slices.ContainsFunc(faults, sameRule), "the layer raises %v, and the audit %v", raised, vuidsOf(faults))
}

func vuidsOf(findings []audit.Finding) (vuids []string) {
	for _, f := range findings {
		vuids = append(vuids, f.VUID)
	}
	return vuids
}
