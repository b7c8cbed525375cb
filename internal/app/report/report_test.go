package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/browsertest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const (
	markup     = `</script><img src=x onerror="document.title='run'">.spv`
	twoTargets = `profiles = ["android-2022", "desktop-2024"]
		lint = true
		[[rule]]
		name = "module-budget"
		severity = "warning"
		sql = "SELECT 'there are too many modules' AS message"
		[[pipeline]]
		name = "mismatch"
		stages = ["shaders/fullscreen.vert.spv", "shaders/large.spv"]`
)

var element = browsertest.Element

// mergedCorpus has 1,010 files with a module and 1 without, under two labels.
func mergedCorpus(t *testing.T) dbtest.DB {
	db := dbtest.New(t)
	game := Files{
		markup:                Compute(`OpExtension "<img src=y>"`),
		"large.spv":           Read(t, Repo("testdata/shaders/mesh.frag.spv")),
		"fullscreen.vert.spv": Read(t, Repo("testdata/shaders/fullscreen.vert.spv")),
		"blur.spv":            Read(t, Repo("testdata/hazards/blur.comp.spv")),
		"doubles.spv":         Compute("OpCapability Float64"),
		"lines.spv":           Compute("OpCapability Geometry"),
		"geometry-free.spv":   Compute("OpExecutionMode %main LocalSize 16 16 1"),
		"cafe\u0301.spv":      Compute(),
		"evil\u202evps.spv":   Compute(),
		"empty.spv":           nil,
		strings.Repeat(strings.Repeat("w", 200)+"/", 12) + "long.spv": Compute(),
	}
	tools := Files{}
	for i := range 1000 {
		tools[fmt.Sprintf("%04d.spv", i)] = Compute()
	}
	var parts []ingest.Source
	for label, dir := range map[string]string{"game": game.Write(t, db.Beside("shaders")), "tools": tools.Write(t, db.Beside("tools"))} {
		part := dbtest.At(t, db.Beside(label+".db"))
		part.Ingest(ingest.Options{Label: label}, dir)
		parts = append(parts, ingest.Source{Path: part.Path})
	}
	_, err := ingest.Merge(t.Context(), db.Path, parts, ingest.Options{})
	require.NoError(t, err)
	return db
}

func TestThePageInABrowser(t *testing.T) {
	chromium := browsertest.Start(t)
	page := pageOf(t, mergedCorpus(t), twoTargets)
	file := saved(t, page)
	for name, check := range map[string]func(*testing.T, browser){
		"the address holds the view":       addressHoldsTheView,
		"sections keep the view":           sectionsKeepTheView,
		"it fits a phone":                  fitsAPhone,
		"it suits paper and the dark":      suitsPaperAndTheDark,
		"targets list their failing files": targetsListTheirFiles,
		"bars are exact filters":           barsAreExactFilters,
		"a problem replaces the search":    problemReplacesTheSearch,
		"names come first in a search":     namesComeFirst,
		"findings say all in words":        findingsSayAllInWords,
		"numbers agree":                    numbersAgree,
		"names stay text":                  namesStayText,
		"it has pagers, a title and date":  hasPagersAndATitle,
		"it has hazards and pipelines":     hasHazardsAndPipelines,
	} {
		t.Run(name, func(t *testing.T) {
			b := browser{chromium.For(t), file}
			b.FailOnErrors()
			b.open("")
			check(t, b)
		})
	}
	t.Run("under a strict policy", func(t *testing.T) {
		b := browser{chromium.For(t), served(t, page, strictPolicy(page))}
		b.FailOnErrors()
		b.open("")
		namesStayText(t, b)
		hasHazardsAndPipelines(t, b)
	})
	t.Run("where no script may run", func(t *testing.T) {
		b := browser{chromium.For(t), served(t, page, "default-src 'none'")}
		b.open("")
		shown := b.Eval("document.body.innerText")
		for _, text := range []string{"FAILED", "needs shaderFloat64", "barrier();", "there are too many modules", "Save the page"} {
			assert.Contains(t, shown, text)
		}
	})
}

func TestThePageInFirefox(t *testing.T) {
	Peer(t, "firefox-esr")
	page := pageOf(t, dbtest.OfFolder(t, Repo("testdata/shaders"), true), `profiles = ["android-2022"]`)
	shown := browsertest.InFirefox(t, page, "#capability=Float64&target=android-2022", ".count", "#rows .file", "[name=target] :checked")
	assert.Equal(t, "1 to 1 of 1|terrain.vert.spv|android-2022", shown)
}

func sectionsKeepTheView(t *testing.T, b browser) {
	b.search("doubles")
	b.Click(`nav [href="#hazards"]`)
	assert.Equal(t, "#q=doubles&section=hazards", b.Eval("location.hash"))
	b.Click(`.bar[href$="Geometry"]`)
	assert.Equal(t, "game:shaders/lines.spv", b.firstPath())
	b.Back()
	assert.Equal(t, []string{"game:shaders/doubles.spv"}, b.Texts("#rows a"))
	b.open(b.Eval("location.hash"))
	assert.Equal(t, "hazards", b.Eval("document.activeElement.id"))
	assert.Equal(t, "1 to 1 of 1", b.count())
}

func suitsPaperAndTheDark(t *testing.T, b browser) {
	defer b.Emulate("screen", "light")
	for _, scheme := range []string{"light", "dark"} {
		b.Emulate("screen", scheme)
		assert.Greater(t, b.Contrast("[name=q]", "::placeholder"), 4.5, scheme)
	}
	const a4 = 718 // within its margins
	b.Resize(a4)
	defer b.Resize(browsertest.Desktop)
	b.Emulate("print", "dark")
	assert.True(t, b.FitsItsWindow())
	assert.True(t, b.Is(browsertest.Elements("th")+`.every((th) => getComputedStyle(th).display === "table-cell" && th.offsetWidth > 40)`))
	assert.True(t, b.Is(browsertest.Elements(".scroll")+`.every((box) => box.scrollHeight <= box.clientHeight)`))
	assert.Equal(t, "rgb(255, 255, 255)", b.Eval("getComputedStyle("+element(".card")+").backgroundColor"))
}

func namesComeFirst(t *testing.T, b browser) {
	b.search("l")
	assert.Equal(t, []string{"large.spv", "lines.spv", "long.spv"}, b.Texts("#rows .file")[:3])
	b.search("geometry")
	assert.Equal(t, []string{"geometry-free.spv", "lines.spv"}, b.Texts("#rows .file"))
}

func addressHoldsTheView(t *testing.T, b browser) {
	b.search("doubles")
	b.Click("[data-sort=bytes]")
	b.Click("#rows a")
	link := b.Eval("location.hash")
	b.Back()
	assert.Equal(t, "false", b.Eval(element("dialog")+".open"))
	b.Back()
	assert.Equal(t, "1 to 1 of 1", b.count())
	b.Back()
	assert.Empty(t, b.Eval(element("[name=q]")+".value"))
	assert.Contains(t, b.count(), "1 to 100 of")

	b.open(link)
	assert.Equal(t, "doubles", b.Eval(element("[name=q]")+".value"))
	assert.Equal(t, "1 to 1 of 1", b.count())
	assert.Equal(t, "Bytes", b.Text(".shaders [aria-sort=descending]"))
	assert.Contains(t, b.Text("dialog[open]"), "needs shaderFloat64")

	b.open("#capability=Absent")
	assert.Equal(t, "no match", b.count())
	assert.Equal(t, "Absent", b.Eval(element("[name=capability]")+".value"))
}

func fitsAPhone(t *testing.T, b browser) {
	for _, width := range []int64{browsertest.Phone, browsertest.Desktop} {
		b.Resize(width)
		assert.True(t, b.FitsItsWindow(), width)
		long := browsertest.Elements("#rows .file") + `.find((e) => e.textContent === "long.spv")`
		b.Eval(long + ".scrollIntoView()")
		assert.True(t, b.Shows(long), width)
		assert.Equal(t, "true", b.Eval(`[...document.querySelectorAll("#rows tr")].every((row) => row.offsetHeight < 400)`), width)
		assert.Equal(t, "true", b.Eval(element("#rows td")+".offsetWidth > 300"), width)
	}
}

func targetsListTheirFiles(t *testing.T, b browser) {
	assert.Equal(t, "Targets 2", b.Text("main h2"))
	for _, target := range []string{"android-2022", "desktop-2024"} {
		link := `.targets [data-list][href$="` + target + `"]`
		b.Click(link)
		assert.Equal(t, b.Text(link), b.Eval(`document.querySelectorAll("#rows tr").length`), target)
		assert.Equal(t, target == "android-2022", strings.Contains(b.Text("#rows"), "geometry-free.spv"), target)
	}
	b.Click(`a[href="#fix=1"]`)
	assert.Contains(t, b.Text("#rows"), "empty.spv")
}

func barsAreExactFilters(t *testing.T, b browser) {
	b.search("Geometry")
	assert.Equal(t, "1 to 2 of 2", b.count())
	mismatches := `[...document.querySelectorAll(".bar")].filter((bar) => (bar.click(),
		!document.querySelector(".count").textContent.endsWith(" of " + bar.querySelector("b").textContent))).length`
	assert.Equal(t, "0", b.Eval(mismatches))
	b.Click(`.bar[href$="Geometry"]`)
	assert.Equal(t, "game:shaders/lines.spv", b.firstPath())
}

func problemReplacesTheSearch(t *testing.T, b browser) {
	b.Type(kb.Tab + kb.Enter)
	assert.Equal(t, "shaders", b.Eval("document.activeElement.id"))
	b.search("leftover")
	b.Eval("document.activeElement.blur()")
	b.Click(`.problems a[href$="Float64"]`)
	assert.Empty(t, b.Eval(element("[name=q]")+".value"))
	assert.Equal(t, "game:shaders/doubles.spv", b.firstPath())
	assert.Equal(t, "shaders", b.Eval("document.activeElement.id"))
}

func findingsSayAllInWords(t *testing.T, b browser) {
	b.search("module-budget")
	assert.Equal(t, "(no file)", b.firstPath())
	assert.Contains(t, b.Text("#rows .note"), "warning module-budget there are too many modules")
}

func numbersAgree(t *testing.T, b browser) {
	assert.Contains(t, b.Text(".verdict"), "in 1,010 files")
	assert.Equal(t, "1,010", b.Text(".totals dd"))
	assert.Equal(t, "1 to 100 of 1,012: 1,010 files with a module, and 2 without", b.count())
	assert.Contains(t, b.Text("#unreadable"), "1 file could not be read or fully analysed")
	b.Click("#unreadable a")
	assert.Equal(t, "game:shaders/empty.spv", b.firstPath())
}

func namesStayText(t *testing.T, b browser) {
	assert.Equal(t, "game:shaders/"+markup, b.firstPath())
	assert.Equal(t, "0,0", b.Eval(`[document.images.length, performance.getEntriesByType("resource").length]`))
	b.search("CAF\u00c9")
	assert.Equal(t, "1 to 1 of 1", b.count())
	b.search("evil")
	assert.Equal(t, `game:shaders/evil\u202evps.spv`, b.firstPath())
}

func hasPagersAndATitle(t *testing.T, b browser) {
	assert.Equal(t, "Shader report: game:shaders, tools:tools, 2026-05-04 03:02 UTC", b.Eval("document.title"))
	b.Click(`.shaders + .pager [data-step="1"]`)
	assert.Contains(t, b.count(), "101 to 200 of")
	assert.Equal(t, "100", b.Eval(`document.querySelectorAll("#rows tr").length`))
	assert.Equal(t, "#page=2", b.Eval("location.hash"))
}

func hasHazardsAndPipelines(t *testing.T, b browser) {
	assert.Contains(t, b.Text("[aria-labelledby=coverage]"), "0 of 2 targets")
	assert.Contains(t, b.Text("[aria-labelledby=hazards]"), "blur.comp:12")
	assert.Regexp(t, `(?s)fails mismatch.*interface`, b.Text("[aria-labelledby=pipelines]"))
	b.TabTo("[aria-labelledby=hazards] [data-shader]")
	b.Enter()
	assert.Equal(t, "barrier();", b.Text("dialog[open] code"))
	b.Type(kb.Escape)
	b.Await(`!document.querySelector("dialog[open]") && document.activeElement.matches("[data-shader]")`)
}

func TestALargeCorpusKeepsOnePageOfRows(t *testing.T) {
	corpus := Corpus(t)
	b := browser{browsertest.Start(t), saved(t, pageOf(t, dbtest.OfFolder(t, corpus, true), `profiles = ["android-2022"]`))}
	b.open("#page=2")
	assert.Equal(t, "101 to 200 of 83,660", b.count())
	b.Click("[data-sort=bytes]")
	assert.Contains(t, b.firstPath(), "gpu_shader_fp64")
}
