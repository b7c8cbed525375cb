//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/coverage"
	"github.com/spvdb/spvdb/internal/testkit/browsertest"
	"github.com/spvdb/spvdb/internal/testkit/foztest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const (
	pagesPolicy  = `profiles = ["vulkan-1.2", "vulkan-1.0", "android-2022", "desktop-2024"]`
	pagesWeights = "target,players\nvulkan-1.2,5\nvulkan-1.0,15\nandroid-2022,50\ndesktop-2024,30\n"
	outOfBounds  = `%list = OpVariable %ptr<Private,array<u32,4>> Private; %at = OpAccessChain %ptr<Private,u32> %list %u32(9); OpStore %at %u32(0)`
	// Of each there are more than the report's first fold holds.
	manyHazards, manyPipelines = 55, 60
)

// showcase is a folder with a policy and a database of two builds, n1 and n2.
type showcase struct {
	t   *testing.T
	dir string
}

func newShowcase(t *testing.T) showcase {
	entries := []foztest.Entry{foztest.Module(1, spvtest.Compute("OpCapability Float64")), foztest.Module(2, spvtest.Compute()), foztest.Layout(1, nil)}
	for i := range manyPipelines {
		const computeStage = 32
		entries = append(entries, foztest.Compute(1+i, 1, foztest.Stage(computeStage, 1+min(i%6, 1))))
	}
	files := spvtest.Files{
		"spvdb.toml": []byte(pagesPolicy), "players.csv": []byte(pagesWeights),
		"n2/game.foz":      foztest.Archive(entries...),
		"n2/newest.spv":    spvtest.Compute("Version 1.6"),
		"n2/wide.spv":      spvtest.Compute("%n = OpSpecConstant %u32 4; OpDecorate %n SpecId 77; %size = OpSpecConstantComposite %vec3<u32> %n %u32(1) %u32(1); OpDecorate %size BuiltIn WorkgroupSize"),
		"n2/blur.comp.spv": spvtest.Read(t, spvtest.Repo("testdata/hazards/blur.comp.spv")),
	}
	for i := range manyHazards {
		files[fmt.Sprintf("n2/stripped/%02d.spv", i)] = spvtest.Compute("Version 1.3", outOfBounds)
	}
	for i := range 4 {
		recorded := `%%file = OpString "lit.comp"; OpSource GLSL 450 %%file; OpModuleProcessed "define-macro FOG=%d"; OpModuleProcessed "define-macro DEAD=%d"`
		files[fmt.Sprintf("n2/lit/%d.spv", i)] = spvtest.Compute(fmt.Sprintf(recorded, i/2, i%2), strings.Repeat("%_ = OpIAdd %u32 %u32(1) %u32(2)\n", i/2))
	}
	p := showcase{t, files.Write(t, t.TempDir())}
	for label, from := range map[string]string{"n1": "testdata/shaders-before", "n2": "testdata/shaders"} {
		require.NoError(t, os.CopyFS(filepath.Join(p.dir, label), os.DirFS(spvtest.Repo(from))))
	}
	p.output("ingest", "--label", "n1", "n1")
	p.output("ingest", "--label", "n2", "n2")
	return p
}

func (p showcase) output(args ...string) string {
	cmd := exec.Command("spvdb", args...)
	var diagnostics strings.Builder
	cmd.Dir, cmd.Stderr = p.dir, &diagnostics
	out, err := cmd.Output()
	require.Contains(p.t, []int{exitClean, exitFindings}, statusOf(err), diagnostics.String())
	return string(out)
}

func (p showcase) lastLine(args ...string) string {
	lines := strings.Split(strings.TrimSpace(p.output(args...)), "\n")
	return lines[len(lines)-1]
}

// rows asks about n2, with its findings, and puts "|" between the cells.
func (p showcase) rows(sql string, flags ...string) []string {
	out := p.output(append([]string{"query", "--label", "n2", "--policy", "spvdb.toml", "--format", "tsv", sql}, flags...)...)
	return strings.Split(strings.TrimSuffix(strings.ReplaceAll(out, "\t", "|"), "\n"), "\n")[1:]
}

func (p showcase) report(flags ...string) string {
	page := p.output(append([]string{"report", "--label", "n2", "--out", "-"}, flags...)...)
	return "file://" + spvtest.Files{"report.html": []byte(page)}.Write(p.t, p.t.TempDir()) + "/report.html"
}

// checkOverview holds the top of either page to audit, lint and query.
func (p showcase) checkOverview(t *testing.T, b browsertest.Browser) {
	assert.Equal(t, p.lastLine("audit", "--label", "n2"), b.Text("#verdict dd"))
	linted, _, _ := strings.Cut(b.Text("#lint dd"), " from the search")
	assert.Contains(t, p.lastLine("lint", "--label", "n2"), "; "+linted+",")
	assert.Equal(t, p.rows(`SELECT count(*), count(DISTINCT module_id) FROM files`)[0], strings.Join(b.Texts(".totals dd")[:2], "|"))
	failing := `SELECT profile, 'fails', count(DISTINCT path) FROM findings WHERE severity = 'error' GROUP BY 1`
	assert.ElementsMatch(t, p.rows(failing), b.Rows(".targets tbody tr"))
	p.checkCoverage(t, b)
}

func (p showcase) checkCoverage(t *testing.T, b browsertest.Browser, flags ...string) {
	var want coverage.Coverage
	require.NoError(t, json.Unmarshal([]byte(p.output(append([]string{"coverage", "--label", "n2", "--format", "json"}, flags...)...)), &want))
	assert.Equal(t, want.Headline(), b.Text("[aria-labelledby=coverage] .headline"))
	steps := b.Texts(".plan li")
	require.NotEmpty(t, steps)
	require.Len(t, steps, len(want.Fixes))
	for i, fix := range want.Fixes {
		assert.Regexp(t, fmt.Sprintf(`^Mend %d files? to reach %d targets? \(%s`, len(fix.Files), fix.PassingAfter, coverage.Percent(fix.ShareAfter)), steps[i])
	}
}

// checkProblems holds the table of problems to the audit's findings on a target, or on any.
func (p showcase) checkProblems(t *testing.T, b browsertest.Browser, target string) {
	want := p.rows(`SELECT severity, rule || ' ' || subject, count(DISTINCT path) FROM findings WHERE :target IN ('', profile)
		GROUP BY 1, 2 ORDER BY 1, 3 DESC`, "-p", "target="+target)
	var got []string
	for _, row := range b.Rows(".problems tbody tr") {
		if cells := strings.Split(row, "|"); cells[3] != "lint" {
			got = append(got, strings.Join(cells[:3], "|"))
		}
	}
	assert.ElementsMatch(t, want, got, target)
	assert.Equal(t, want[0], got[0], "the biggest cause comes first")
}

func checkPipelines(t *testing.T, b browsertest.Browser) {
	assert.Contains(t, b.Text("#pipelines"), fmt.Sprintf("%d, of which %d fail", manyPipelines, manyPipelines/6))
	assert.Len(t, b.Texts(".pipeline > div > .tag.error"), manyPipelines/6)
	assert.Contains(t, b.Text(".pipeline .stage"), "capability Float64")
}

func TestThePagesAgreeWithTheCommands(t *testing.T) {
	chromium := browsertest.Start(t)
	p := newShowcase(t)
	for name, check := range map[string]func(*testing.T, showcase, browsertest.Browser){
		"report":               checkReport,
		"report of a baseline": checkReportOfABaseline,
		"serve":                checkExplorer,
	} {
		t.Run(name, func(t *testing.T) {
			b := chromium.For(t)
			b.FailOnErrors()
			check(t, showcase{t, p.dir}, b)
		})
	}
}

func checkReport(t *testing.T, p showcase, b browsertest.Browser) {
	b.Open(p.report())
	p.checkOverview(t, b)
	p.checkProblems(t, b, "")
	b.Click(`[data-order="targets"]`)
	assert.Equal(t, "4", strings.Split(b.Rows(".problems tbody tr")[0], "|")[3])
	b.Back()

	b.Click(`[data-target][href$="android-2022"]`)
	p.checkProblems(t, b, "android-2022")
	files := b.Text(".problems .files")
	b.TabTo(".problems .cause a")
	b.Enter()
	assert.Equal(t, "1 to "+files+" of "+files, b.Text(".count"))

	b.Click("#clear")
	b.Click("[name=q]")
	b.Type("newest")
	b.Click("#rows a")
	assert.Contains(t, b.Text("dialog"), "compile for Vulkan 1.0", "the advice suits every target")
	b.Click("#close")

	checkPipelines(t, b)
	assert.Len(t, b.Texts(".pipeline"), manyPipelines)
	b.Click(".pipeline .stage a")
	assert.Contains(t, b.Text("dialog[open]"), "needs shaderFloat64")
	b.Type(kb.Escape)

	assert.Len(t, b.Texts("[aria-labelledby=hazards] article"), len(p.rows(`SELECT 1 FROM hazards JOIN files USING (module_id)`)))
	b.Click("[aria-labelledby=hazards] .more summary")
	position := p.rows(`SELECT DISTINCT position FROM hazards WHERE rule = 'out-of-bounds'`)[0]
	assert.Equal(t, "function main, instruction "+position, b.Text(".more[open] .place"))

	// A short box, so that going up has to scroll.
	b.Eval(browsertest.Element("[aria-labelledby=problems]") + `.style.maxHeight = "160px"`)
	b.Eval(browsertest.Elements(".problems .cause a") + ".at(-1).focus()")
	for range b.Texts(".problems .cause a") {
		assert.True(t, b.Shows("document.activeElement"), "the sticky header hides the focus")
		b.Type(kb.Tab, chromedp.ModifierShift)
	}
}

func checkReportOfABaseline(t *testing.T, p showcase, b browsertest.Browser) {
	p.output("audit", "--label", "n2", "--write-baseline", "accepted.json")
	b.Open(p.report("--baseline", "accepted.json", "--weights", "players.csv"))
	assert.Equal(t, p.lastLine("audit", "--label", "n2", "--baseline", "accepted.json"), b.Text("#verdict.pass dd"))
	p.checkCoverage(t, b, "--weights", "players.csv")
	assert.Contains(t, b.Text("#lint.fail"), "no part of the audit")
	assert.Equal(t, []string{"accepted", "accepted", "accepted", "accepted"}, b.Texts(".targets .tag"))
	b.Click(".plan a")
	assert.Equal(t, "accepted error", b.Text("#rows .tag.accepted"))

	b.Open(p.report("--spec", "77=4096"))
	assert.Equal(t, p.lastLine("audit", "--label", "n2", "--spec", "77=4096"), b.Text("#verdict dd"))
	assert.Contains(t, b.Text(".problems"), "4096")
}
