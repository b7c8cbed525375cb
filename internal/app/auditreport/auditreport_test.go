package auditreport_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
	"github.com/spvdb/spvdb/internal/verdict"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// start begins an audit against this many copies of the weakest target.
func start(t *testing.T, targets int) *verdict.Run {
	var demands policy.Demands
	for i := range targets {
		target := *vulkan.FindBuiltIn("vulkan-1.0")
		target.Name = fmt.Sprint("device-", i)
		demands.Loaded = append(demands.Loaded, &target)
	}
	audit, err := verdict.New(finding.EveryRule, demands, nil)
	require.NoError(t, err)
	return audit.Start(verdict.RunOptions{})
}

func capability(name string) needs.Need {
	return needs.Need{Demand: needs.Demand{Kind: needs.Capability, Subject: name}, Cause: name}
}

func written(t *testing.T, r *verdict.Result, o auditreport.Options) string {
	var out bytes.Buffer
	require.NoError(t, auditreport.Write(&out, r, o))
	return out.String()
}

func TestManyTargetsAndFindingsStayShort(t *testing.T) {
	run := start(t, 69)
	for i := range 300 {
		file := provenance.File{Root: "shaders", Path: fmt.Sprint(strings.Repeat("long/", 100), i, ".spv")}
		run.Module(file, int64(i)).Needs([]needs.Need{capability("Float64"), capability(fmt.Sprint(900_000 + i))}, "")
	}
	r := run.Finish()
	text := written(t, r, auditreport.Options{})
	assert.Less(t, strings.Count(text, "\n"), 100)
	assert.Contains(t, text, "error: capability Float64 on 69 targets: 300 files")
	assert.Contains(t, text, "and 286 more problems")
	assert.Contains(t, text, "0 of 69 targets pass, and 59 more fail")
	for _, byFile := range []bool{false, true} {
		markdown := written(t, r, auditreport.Options{Format: "markdown", ByFile: byFile})
		assert.Less(t, len(markdown), 65_536)
		assert.Contains(t, markdown, "left out for length")
	}
}

func TestMarkdownKeepsANameAsText(t *testing.T) {
	run := start(t, 1)
	run.Module(provenance.File{Root: ".", Path: "@team|<img>\n[a](b).spv"}, 1).Needs([]needs.Need{capability("Float64")}, "")
	markdown := written(t, run.Finish(), auditreport.Options{Format: "markdown"})
	assert.Contains(t, markdown, `<code>@team\|&lt;img&gt;\\n\[a\](b).spv: needs shaderFloat64`)
}

type sarifLocation struct {
	PhysicalLocation struct {
		ArtifactLocation struct{ URI string }
		Region           struct{ StartLine int }
	}
}

func (l sarifLocation) String() string {
	return fmt.Sprint(l.PhysicalLocation.ArtifactLocation.URI, ":", l.PhysicalLocation.Region.StartLine)
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Rules []struct{ Help struct{ Text string } }
		}
	}
	Properties struct{ Omitted int }
	Results    []struct {
		Level                       string
		Message                     struct{ Text string }
		Locations, RelatedLocations []sarifLocation
		PartialFingerprints         map[string]string
	}
}

func sarifOf(t *testing.T, r *verdict.Result) (run sarifRun, warning string) {
	var document struct{ Runs []sarifRun }
	text := written(t, r, auditreport.Options{Format: "sarif", Warn: func(text string) { warning = text }})
	require.NoError(t, json.Unmarshal([]byte(text), &document))
	return document.Runs[0], warning
}

func TestSARIFKeepsTheMostTellingResultsThatFit(t *testing.T) {
	run := start(t, 1)
	run.File(provenance.File{Root: ".", Path: "0.spv"}).Add(verdict.Problem{Rule: "limit", Severity: finding.Warning}, finding.Site{})
	for i := range 5000 {
		run.Module(provenance.File{Root: ".", Path: fmt.Sprint(i, ".spv")}, 1).Needs([]needs.Need{capability("Float64")}, "")
	}
	run.Module(provenance.File{Root: ".", Path: "z.spv"}, 2).Needs([]needs.Need{capability("Int64")}, "")
	sarif, warning := sarifOf(t, run.Finish())
	require.Len(t, sarif.Results, 5000)
	assert.Equal(t, 2, sarif.Properties.Omitted)
	assert.Contains(t, warning, "1 error and 1 warning are left out")
	assert.Equal(t, "error", sarif.Results[0].Level)
	assert.Contains(t, sarif.Results[4999].Message.Text, "Int64")
}

func TestSARIFPointsAtFilesThatExistAndKeepsItsFingerprints(t *testing.T) {
	t.Chdir(spvtest.Files{"shaders/blur.comp": nil}.Write(t, t.TempDir()))
	at := func(line int) sarifRun {
		need := capability("Float64")
		need.SourceFile, need.SourceLine, need.Reason = "blur.comp", line, fmt.Sprint("at instruction ", line)
		run := start(t, 1)
		run.Module(provenance.File{Root: "shaders", Path: "blur.spv"}, 1).Needs([]needs.Need{need}, "")
		run.Module(provenance.File{Root: "shaders", Path: "pack.zip!/a.spv"}, 2).Needs([]needs.Need{capability("Float64"), capability("Int64")}, "")
		sarif, _ := sarifOf(t, run.Finish())
		return sarif
	}
	before, after := at(41), at(50)
	require.Len(t, before.Results, 3)
	assert.NotEmpty(t, before.Tool.Driver.Rules[0].Help.Text)
	assert.Equal(t, "shaders/blur.comp:41", before.Results[0].Locations[0].String())
	assert.Equal(t, "shaders/blur.spv:1", before.Results[0].RelatedLocations[0].String())
	assert.Equal(t, "shaders/pack.zip:1", before.Results[1].Locations[0].String())
	assert.Contains(t, before.Results[1].Message.Text, "pack.zip!/a.spv")
	assert.NotEqual(t, before.Results[1].PartialFingerprints, before.Results[2].PartialFingerprints)
	assert.Equal(t, before.Results[0].PartialFingerprints, after.Results[0].PartialFingerprints)
}

func TestPathsResolveFromTheTopOfTheRepository(t *testing.T) {
	top := spvtest.Files{
		"repo/.git/HEAD": nil, "repo/src/a.comp": nil, "repo/common.glsl": nil, "repo/build/out/b.comp": nil, "outside.comp": nil,
	}.Write(t, t.TempDir())
	t.Chdir(filepath.Join(top, "repo", "build"))
	locate := func(file provenance.File, source string) string {
		need := capability("Float64")
		need.SourceFile, need.SourceLine = source, 7
		run := start(t, 1)
		run.Module(file, 1).Needs([]needs.Need{need}, "")
		sarif, _ := sarifOf(t, run.Finish())
		return sarif.Results[0].Locations[0].String()
	}
	for source, want := range map[string]string{
		"src/a.comp":                          "src/a.comp:7",
		"../src/a.comp":                       "src/a.comp:7",
		filepath.Join(top, "repo/src/a.comp"): "src/a.comp:7",
		"/agent/work/src/a.comp":              "src/a.comp:7",
		`C:\work\src\a.comp`:                  "src/a.comp:7",
		"/agent/b.comp":                       "build/out/b.comp:7",
		"/sdk/common.glsl":                    "build/out/a.spv:1",
		"absent.comp":                         "build/out/a.spv:1",
		filepath.Join(top, "outside.comp"):    "build/out/a.spv:1",
	} {
		assert.Equal(t, want, locate(provenance.File{Root: "../..", Path: "repo/build/out/a.spv"}, source), source)
	}
	assert.Regexp(t, `^file:///.*/a%20b.spv:1$`, locate(provenance.File{Root: "../..", Path: "a b.spv"}, ""))
}

func TestANameStaysWithinItsAnnotation(t *testing.T) {
	t.Chdir(t.TempDir())
	run := start(t, 1)
	run.Module(provenance.File{Root: ".", Path: "a,b::%0A\n##vso[c].spv"}, 1).Needs([]needs.Need{capability("Float64")}, "")
	lines := strings.Split(written(t, run.Finish(), auditreport.Options{Format: auditreport.GitHub}), "\n")
	require.Len(t, lines, 3)
	command, _, _ := strings.Cut(lines[0], " Float64: ")
	assert.Equal(t, `::error file=a%2Cb%3A%3A%250A\n##vso\[c].spv,line=1,title=capability Float64 on device-0::a,b::%250A\n##vso\[c].spv:`, command)
	assert.Contains(t, lines[1], "FAILED: 1 module")
}
