//go:build unix

package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/browsertest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// serve returns the first line of a server, which Ctrl-C must end cleanly.
func (p showcase) serve(flags ...string) string {
	cmd := exec.Command("spvdb", append([]string{"serve", "--port", "0"}, flags...)...)
	cmd.Dir, cmd.Stderr = p.dir, os.Stderr
	out, err := cmd.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, cmd.Start())
	p.t.Cleanup(func() {
		assert.NoError(p.t, cmd.Process.Signal(os.Interrupt))
		assert.NoError(p.t, cmd.Wait())
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(p.t, err)
	return strings.TrimSpace(line)
}

func TestServeSaysWhereItListens(t *testing.T) {
	p := showcase{t, spvtest.Files{"a.spv": spvtest.Compute()}.Write(t, t.TempDir())}
	status, out := spvdb(p.dir, "serve", "--port", "0")
	assert.Equal(t, exitFailed, status, out)
	p.output("ingest", "a.spv")
	address := p.serve()
	assert.Regexp(t, `^http://127\.0\.0\.1:\d+/$`, address)
	for _, flags := range [][]string{
		{"--port", strings.Trim(address[strings.LastIndexByte(address, ':'):], ":/")},
		{"--label", "absent"}, {"--profile", "absent"}, {"--timeout", "0s"}, {"--max-rows", "0"},
	} {
		status, out := spvdb(p.dir, append([]string{"serve"}, flags...)...)
		assert.Equal(t, exitFailed, status, out)
	}
}

func checkExplorer(t *testing.T, p showcase, b browsertest.Browser) {
	home := p.serve("--label", "@latest")
	for name, check := range map[string]func(*testing.T, showcase, browsertest.Browser){
		"problems": exploreProblems, "list": exploreList, "shader": exploreShader, "builds": exploreBuilds, "sql": exploreSQL,
	} {
		t.Run(name, func(t *testing.T) {
			b.For(t).Open(home)
			check(t, showcase{t, p.dir}, b.For(t))
		})
	}
}

// looksRight checks the page at hand on a phone.
func looksRight(t *testing.T, b browsertest.Browser) {
	t.Helper()
	b.Resize(browsertest.Phone)
	assert.True(t, b.FitsItsWindow(), b.Eval("location"))
	b.Resize(browsertest.Desktop)
	assert.Empty(t, b.Texts(".notice"), b.Eval("location"))
	assert.True(t, b.Is(`performance.getEntriesByType("resource").every(({name}) => name.startsWith(location.origin))`))
}

func exploreProblems(t *testing.T, p showcase, b browsertest.Browser) {
	p.checkOverview(t, b)
	looksRight(t, b)
	b.Reach(`.masthead [href$="problems"]`)
	p.checkProblems(t, b, "")
	looksRight(t, b)
	b.Reach(`[href$="by=target"]`)
	p.checkCoverage(t, b)
	b.Follow(`[data-target][href$="android-2022"]`)
	p.checkProblems(t, b, "android-2022")
	b.Follow(`[href$="by=pipeline"]`)
	checkPipelines(t, b)
	looksRight(t, b)
	b.Follow("[rel=next]")
	assert.Equal(t, "51 to 60 of 60", b.Text(".count"))
	b.Follow(`[href$="by=hazard"]`)
	assert.Equal(t, "1 to 50 of "+p.rows(`SELECT count(*) FROM hazards JOIN files USING (module_id)`)[0], b.Text(".count"))
	b.Reach(`[href$="by=line"]`)
	assert.Equal(t, "blur.comp:12", b.Text(".finding .place"))
	looksRight(t, b)
	b.Reach(".finding a")
	assert.Contains(t, b.Text(":target"), "OpControlBarrier")
	assert.True(t, b.Shows(browsertest.Element(":target")))
	assert.Contains(t, b.Text("#source .tied + .remark"), "divergent-barrier")
}

func exploreList(t *testing.T, p showcase, b browsertest.Browser) {
	failing := b.Text(".targets [data-list]")
	b.Follow(".targets [data-list]")
	assert.Equal(t, "1 to "+failing+" of "+failing, b.Text(".count"))
	looksRight(t, b)
	b.Follow(".actions a")
	b.TabTo("[name=capability]")
	b.Type("Float64")
	b.Reach(".primary")
	assert.Equal(t, p.rows(`SELECT 'n2:n2/' || path FROM files JOIN capabilities USING (module_id) WHERE capability = 'Float64' ORDER BY 1`), b.Texts("#rows .path"))
	b.Follow(".actions a")
	b.Follow(`th [href*="instruction_count"]`)
	assert.Equal(t, p.rows(`SELECT instruction_count FROM files JOIN modules USING (module_id) ORDER BY 1 DESC`), b.Texts("[data-label=instructions]"))
	b.TabTo(".masthead [name=q]")
	b.Loading(func() { b.Type("lit/" + kb.Enter) })
	assert.Equal(t, "1 to 4 of 4", b.Text(".count"))
	b.Follow("#rows a")
	b.Follow(`[href$="tab=variants"]`)
	assert.Equal(t, "4 variants, 2 distinct", b.Text("#family"))
	assert.Equal(t, []string{"lit/0.spv|0|0|", "lit/1.spv|1|0|lit/0.spv", "lit/2.spv|0|1|", "lit/3.spv|1|1|lit/2.spv"}, b.Rows(".rows tbody tr"))
	looksRight(t, b)
}

func exploreShader(t *testing.T, p showcase, b browsertest.Browser) {
	const ofBlur = `JOIN files USING (module_id) WHERE path = 'blur.comp.spv'`
	b.Open(b.Eval("location") + "shader?path=blur.comp.spv")
	looksRight(t, b)
	b.Click("#L0-12 code")
	assert.Equal(t, "12 barrier();", b.Text("#source .tied"))
	assert.Contains(t, b.Text("#assembly .tied"), "OpControlBarrier")
	b.TabTo("#L0-13 a, #L0-12 ~ .row a")
	b.Enter()
	b.Await(`document.querySelector("#assembly .tied:target")`)
	b.Follow(`[href$="whole=1"]`)
	assert.Equal(t, p.rows(`SELECT opcode FROM instructions `+ofBlur+` ORDER BY position`), b.Texts("#assembly .row b"))

	b.Reach(`[href$="tab=flow"]`)
	assert.Len(t, b.Texts(".graph .node"), len(p.rows(`SELECT 1 FROM basic_blocks `+ofBlur)))
	looksRight(t, b)
	b.Reach(".graph a")
	assert.Contains(t, b.Text(":target"), "OpLabel")

	b.Follow(`[href$="tab=layout"]`)
	assert.Equal(t, p.rows(`SELECT descriptor_type FROM bindings `+ofBlur+` ORDER BY descriptor_set, binding`), b.Texts("[aria-label=Descriptors] td:nth-child(n+4):nth-child(-n+4)"))
	assert.Contains(t, b.Rows("[aria-label=Costs] tr"), "instructions|"+p.rows(`SELECT instructions FROM entry_point_costs ` + ofBlur)[0])
	looksRight(t, b)
	b.Reach(`[href$="tab=findings"]`)
	assert.ElementsMatch(t, p.rows(`SELECT rule FROM (SELECT DISTINCT rule, subject, position FROM findings WHERE path = 'blur.comp.spv')`, "--lint"), b.Texts(".finding b"))
	looksRight(t, b)
}

func exploreBuilds(t *testing.T, p showcase, b browsertest.Browser) {
	b.Follow(`.masthead [href$="builds"]`)
	total := p.rows(`SELECT format('%,d', sum(arithmetic)) FROM entry_point_costs JOIN files USING (module_id)`)[0]
	assert.Equal(t, "n2: "+total, b.Texts("#chart-arithmetic title")[1])
	looksRight(t, b)
	b.Reach("#chart-arithmetic a[href]")
	headline, _, _ := strings.Cut(p.output("diff", "@n1", "@n2"), "\n")
	assert.Equal(t, headline, b.Text("#headline"))
	looksRight(t, b)
	b.Follow(`[href*="list=Added"]`)
	assert.True(t, strings.HasPrefix(headline, strings.TrimPrefix(b.Text(".differences h2"), "Added ")+" added"))
	b.Follow(".primary")
	b.Follow(`[href*="compare"][href*="mesh.frag"]`)
	assert.Contains(t, strings.Join(b.Texts(".added"), "\n"), "Exp")
	looksRight(t, b)
	b.Follow(`h2 [href^="/build=n2"]`)
	b.Reach(`[href$="tab=history"]`)
	assert.Equal(t, []string{"changed", "added"}, b.Texts("#changes .tag.accepted"))
	looksRight(t, b)
	b.Click(".menu summary")
	b.Follow(`.menu [href^="/build=n1"]`)
	assert.Equal(t, "n1:n1/mesh.frag.spv", b.Text("h1"))
}

func exploreSQL(t *testing.T, p showcase, b browsertest.Browser) {
	const sql = "SELECT path, descriptor_type FROM files JOIN bindings USING (module_id) ORDER BY 1, 2"
	b.Reach(`.masthead [href$="sql"]`)
	b.TabTo("#sql")
	b.Eval("document.activeElement.select()")
	b.Type("SELECT path, descriptor_ty" + kb.Tab + " FROM fil")
	assert.Subset(t, b.Texts("#completions span"), []string{"files", "file_sources"})
	b.Type(kb.ArrowDown + kb.ArrowUp + kb.Tab + " JOIN bindi")
	b.Click("#completions span")
	b.Type(" USING (module_id) ORDER BY 1, 2")
	assert.Equal(t, sql, b.Eval("document.activeElement.value"))
	b.Loading(func() { b.Type(kb.Enter, chromedp.ModifierCtrl) })
	assert.Equal(t, p.rows(sql), b.Rows("#results tbody tr"))
	looksRight(t, b)
	assert.Equal(t, p.output("query", "--label", "n2", "--format", "csv", sql), b.Download("#download"))

	b.Follow(`aside [href$="query=capability"]`)
	b.TabTo(`[name=":name"]`)
	b.Loading(func() { b.Type("Float64" + kb.Enter) })
	assert.Len(t, b.Rows("#results tbody tr"), len(p.rows("@capability", "-p", "name=Float64")))
	b.Follow(`#results [href*="terrain.vert"]`)
	assert.Equal(t, "n2:n2/terrain.vert.spv", b.Text("h1"))
}
