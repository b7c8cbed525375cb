package report_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/report"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// pageOf reports on a database under a policy, which is written beside it.
func pageOf(t *testing.T, db dbtest.DB, policyText string) []byte {
	require.NoError(t, os.WriteFile(db.Beside("spvdb.toml"), []byte(policyText), 0o666))
	loaded, err := policy.Load(db.Beside("spvdb.toml"))
	require.NoError(t, err)
	r := report.Report{DB: corpus.Corpus{Reader: db.Open()}, Date: time.Date(2026, 5, 4, 3, 2, 0, 0, time.UTC)}
	audit, err := check.Prepare(check.Request{Families: finding.AuditRules, Policy: loaded})
	require.NoError(t, err)
	r.Audit, err = audit.Run(t.Context(), r.DB)
	require.NoError(t, err)
	var page bytes.Buffer
	require.NoError(t, report.Write(t.Context(), &page, r))
	return page.Bytes()
}

func saved(t *testing.T, page []byte) string {
	dir := spvtest.Files{"report.html": page}.Write(t, t.TempDir())
	return (&url.URL{Scheme: "file", Path: dir + "/report.html"}).String()
}

func served(t *testing.T, page []byte, policy string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		_, _ = w.Write(page)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/report.html"
}

// strictPolicy allows the page's own script and style by their hashes, and no markup from strings.
func strictPolicy(page []byte) string {
	hashes := regexp.MustCompile(`sha256-[^&]+(?:&#43;[^&]*)*`).FindAll(page, 2)
	plain := func(hash []byte) []byte { return bytes.ReplaceAll(hash, []byte("&#43;"), []byte("+")) }
	const layout = "default-src 'none'; style-src '%s'; script-src '%s'; base-uri 'none'; require-trusted-types-for 'script'"
	return fmt.Sprintf(layout, plain(hashes[0]), plain(hashes[1]))
}

type browser struct {
	t       *testing.T
	ctx     context.Context
	address string
}

func startBrowser(t *testing.T) context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(spvtest.Peer(t, "chromium")),
		chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.WSURLReadTimeout(2*time.Minute),
	)
	ctx, stop := context.WithTimeout(t.Context(), 10*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate("about:blank")))
	return ctx
}

// open loads the page afresh, as following a link from elsewhere does.
func (b browser) open(fragment string, width int64) {
	b.t.Helper()
	viewport := chromedp.EmulateViewport(width, 900)
	require.NoError(b.t, chromedp.Do(b.ctx, viewport, chromedp.Navigate("about:blank"), chromedp.Navigate(b.address+fragment)))
}

func (b browser) eval(script string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	require.NoError(b.t, err, script)
	return text
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always encodes
	return string(encoded)
}

func element(selector string) string { return "document.querySelector(" + quoted(selector) + ")" }

func (b browser) text(selector string) string {
	b.t.Helper()
	return b.eval(element(selector) + ".textContent")
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.eval(element(selector) + ".click()")
}

func (b browser) enter(control, value string) {
	b.t.Helper()
	b.eval(fmt.Sprintf(`Object.assign(%s, {value: %s}).dispatchEvent(new Event("input"))`, element("[name="+control+"]"), quoted(value)))
}

// back goes one step back, and waits for the page to follow.
func (b browser) back() {
	b.t.Helper()
	b.eval(`(window.moved = false, addEventListener("hashchange", () => window.moved = true), history.back())`)
	require.Eventually(b.t, func() bool { return b.eval("window.moved") == "true" }, time.Minute, 10*time.Millisecond)
}

func (b browser) count() string { return b.text(".count") }

func (b browser) firstPath() string { return b.text("#rows a") }
