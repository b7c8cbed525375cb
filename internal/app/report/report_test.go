package report_test

import (
	"context"
	"net/url"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/report"
	"github.com/spvdb/spvdb/internal/testkit/audittest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// browse opens the report in Chromium, and returns a function that runs a script and gives its text.
func browse(t *testing.T, db dbtest.DB) func(script string) string {
	reader := db.Open()
	result := audittest.Run(t, reader, "android-2022")
	page, err := os.Create(db.Beside("report.html"))
	require.NoError(t, err)
	require.NoError(t, report.Write(t.Context(), page, reader, result))
	require.NoError(t, page.Close())

	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(spvtest.Peer(t, "chromium")),
		chromedp.DisableGPU, chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.WSURLReadTimeout(time.Minute))...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate((&url.URL{Scheme: "file", Path: page.Name()}).String())))
	return func(script string) string {
		text, err := chromedp.Run(ctx, chromedp.Evaluate[string](script))
		require.NoError(t, err)
		return text
	}
}

const (
	firstPath = `document.querySelector("#rows td").firstChild.textContent`
	count     = `document.getElementById("count").textContent`
)

func search(text string) string {
	return `search.value = "` + text + `"; search.dispatchEvent(new Event("input"));`
}

func click(selector string) string { return `document.querySelector("` + selector + `").click();` }

func TestSearchSortAndMarkup(t *testing.T) {
	spvtest.Peer(t, "chromium")
	const markup = `</script><img src=x onerror="document.title='run'">.spv`
	page := browse(t, dbtest.Of(t, spvtest.Files{
		markup: spvtest.Compute(`OpExtension "<img src=y>"`), "large.spv": spvtest.Read(t, spvtest.Repo("testdata/shaders/mesh.frag.spv")),
		"doubles.spv": spvtest.Compute("OpCapability Float64"),
	}))
	assert.Equal(t, "shaders/"+markup, page(firstPath))
	assert.Equal(t, "Shader report, 0 images, 0 requests", page("`${document.title}, ${document.images.length} images, ${performance.getEntriesByType('resource').length} requests`"))
	assert.Equal(t, "shaders/large.spv", page(click("[data-sort=size]")+firstPath))
	assert.Equal(t, "1 to 1 of 1", page(search("FLOAT64")+count))
	assert.Equal(t, "no match", page(search("absent")+count))
	assert.Equal(t, "shaders/doubles.spv", page(search("")+click("[data-cause]")+firstPath))
}

func TestALargeCorpusKeepsOnePageOfRows(t *testing.T) {
	spvtest.Peer(t, "chromium")
	page := browse(t, dbtest.OfFolder(t, spvtest.Corpus(t), true))
	assert.Equal(t, "101 to 200 of 83,660", page(click("#next")+count))
	assert.Equal(t, "100", page(`String(rows.children.length)`))
	assert.Contains(t, page(click("[data-sort=size]")+firstPath), "gpu_shader_fp64")
	assert.Equal(t, "1 to 33 of 33", page(search("shaderFloat64")+count))
}
