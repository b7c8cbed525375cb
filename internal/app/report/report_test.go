package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const (
	markup     = `</script><img src=x onerror="document.title='run'">.spv`
	desktop    = 1280
	phone      = 390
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
	ctx := startBrowser(t)
	page := pageOf(t, mergedCorpus(t), twoTargets)
	addresses := map[string]string{"file": saved(t, page), "strict": served(t, page, strictPolicy(page))}
	for origin, address := range addresses {
		for name, check := range map[string]func(*testing.T, browser){
			"the address holds the view":       addressHoldsTheView,
			"it fits a phone":                  fitsAPhone,
			"targets list their failing files": targetsListTheirFiles,
			"bars are exact filters":           barsAreExactFilters,
			"a problem replaces the search":    problemReplacesTheSearch,
			"findings say all in words":        findingsSayAllInWords,
			"numbers agree":                    numbersAgree,
			"names stay text":                  namesStayText,
			"it has pagers, a title and date":  hasPagersAndATitle,
			"it has hazards and pipelines":     hasHazardsAndPipelines,
		} {
			t.Run(origin+"/"+name, func(t *testing.T) {
				b := browser{t, ctx, address}
				b.open("", desktop)
				check(t, b)
			})
		}
	}
	t.Run("where no script may run", func(t *testing.T) {
		b := browser{t, ctx, served(t, page, "default-src 'none'")}
		b.open("", desktop)
		shown := b.eval("document.body.innerText")
		for _, text := range []string{"FAILED", "needs shaderFloat64", "barrier();", "there are too many modules", "Save the page"} {
			assert.Contains(t, shown, text)
		}
	})
}

func addressHoldsTheView(t *testing.T, b browser) {
	b.enter("q", "dou")
	b.enter("q", "doubles")
	b.click("[data-sort=bytes]")
	b.click("#rows a")
	link := b.eval("location.hash")
	b.back()
	assert.Equal(t, "false", b.eval(element("dialog")+".open"))
	b.back()
	assert.Equal(t, "1 to 1 of 1", b.count())
	b.back()
	assert.Empty(t, b.eval(element("[name=q]")+".value"))
	assert.Contains(t, b.count(), "1 to 100 of")

	b.open(link, desktop)
	assert.Equal(t, "doubles", b.eval(element("[name=q]")+".value"))
	assert.Equal(t, "1 to 1 of 1", b.count())
	assert.Equal(t, "Bytes", b.text("[aria-sort=descending]"))
	assert.Contains(t, b.text("dialog[open]"), "needs shaderFloat64")

	b.open("#capability=Absent", desktop)
	assert.Equal(t, "no match", b.count())
	assert.Equal(t, "Absent", b.eval(element("[name=capability]")+".value"))
}

func fitsAPhone(t *testing.T, b browser) {
	for _, width := range []int64{phone, desktop} {
		b.open("", width)
		assert.Equal(t, "true", b.eval("document.documentElement.scrollWidth <= innerWidth"), width)
		assert.Equal(t, "true", b.eval(`[...document.querySelectorAll("#rows tr")].every((row) => row.offsetHeight < 400)`), width)
		assert.Equal(t, "true", b.eval(element("#rows td")+".offsetWidth > 300"), width)
	}
}

func targetsListTheirFiles(t *testing.T, b browser) {
	assert.Equal(t, "Targets 2", b.text("main h2"))
	for _, target := range []string{"android-2022", "desktop-2024"} {
		link := `.targets a[href$="` + target + `"]`
		b.click(link)
		assert.Equal(t, b.text(link), b.eval(`document.querySelectorAll("#rows tr").length`), target)
		assert.Equal(t, target == "android-2022", strings.Contains(b.text("#rows"), "geometry-free.spv"), target)
	}
	b.click(`a[href="#fix=1"]`)
	assert.Contains(t, b.text("#rows"), "empty.spv")
}

func barsAreExactFilters(t *testing.T, b browser) {
	b.enter("q", "Geometry")
	assert.Equal(t, "1 to 2 of 2", b.count())
	mismatches := `[...document.querySelectorAll(".bar")].filter((bar) => (bar.click(),
		!document.querySelector(".count").textContent.endsWith(" of " + bar.querySelector("b").textContent))).length`
	assert.Equal(t, "0", b.eval(mismatches))
	b.click(`.bar[href$="Geometry"]`)
	assert.Equal(t, "game:shaders/lines.spv", b.firstPath())
}

func problemReplacesTheSearch(t *testing.T, b browser) {
	assert.Equal(t, "skip", b.eval(element("a")+".className"))
	b.click(".skip")
	assert.Equal(t, "shaders", b.eval("document.activeElement.id"))
	b.enter("q", "leftover")
	b.eval("document.activeElement.blur()")
	b.click(`.problems a[href$="Float64"]`)
	assert.Empty(t, b.eval(element("[name=q]")+".value"))
	assert.Equal(t, "game:shaders/doubles.spv", b.firstPath())
	assert.Equal(t, "shaders", b.eval("document.activeElement.id"))
}

func findingsSayAllInWords(t *testing.T, b browser) {
	b.enter("q", "module-budget")
	assert.Equal(t, "(no file)", b.firstPath())
	assert.Contains(t, b.text("#rows .note"), "warning module-budget there are too many modules")
}

func numbersAgree(t *testing.T, b browser) {
	assert.Contains(t, b.text(".verdict"), "in 1,010 files")
	assert.Equal(t, "1,010", b.text(".totals dd"))
	assert.Equal(t, "1 to 100 of 1,012: 1,010 files with a module, and 2 without", b.count())
	assert.Equal(t, "1", b.text("#unreadable"))
	b.click("#unreadable a")
	assert.Equal(t, "game:shaders/empty.spv", b.firstPath())
}

func namesStayText(t *testing.T, b browser) {
	assert.Equal(t, "game:shaders/"+markup, b.firstPath())
	assert.Equal(t, "0,0", b.eval(`[document.images.length, performance.getEntriesByType("resource").length]`))
	b.enter("q", "CAF\u00c9")
	assert.Equal(t, "1 to 1 of 1", b.count())
	b.enter("q", "evil")
	assert.Equal(t, `game:shaders/evil\u202evps.spv`, b.firstPath())
}

func hasPagersAndATitle(t *testing.T, b browser) {
	assert.Equal(t, "Shader report: game:shaders, tools:tools, 2026-05-04 03:02 UTC", b.eval("document.title"))
	b.click(`.shaders + .pager [data-step="1"]`)
	assert.Contains(t, b.count(), "101 to 200 of")
	assert.Equal(t, "100", b.eval(`document.querySelectorAll("#rows tr").length`))
	assert.Equal(t, "#page=2", b.eval("location.hash"))
}

func hasHazardsAndPipelines(t *testing.T, b browser) {
	assert.Contains(t, b.text("[aria-labelledby=coverage]"), "0 of 2 targets")
	assert.Contains(t, b.text("[aria-labelledby=hazards]"), "blur.comp:12")
	assert.Regexp(t, `(?s)error mismatch.*interface`, b.text("[aria-labelledby=pipelines]"))
	b.click("[data-shader]")
	assert.Equal(t, "barrier();", b.text("dialog[open] code"))
}

func TestALargeCorpusKeepsOnePageOfRows(t *testing.T) {
	corpus := Corpus(t)
	b := browser{t, startBrowser(t), saved(t, pageOf(t, dbtest.OfFolder(t, corpus, true), `profiles = ["android-2022"]`))}
	b.open("#page=2", desktop)
	assert.Equal(t, "101 to 200 of 83,660", b.count())
	b.click("[data-sort=bytes]")
	assert.Contains(t, b.firstPath(), "gpu_shader_fp64")
}
