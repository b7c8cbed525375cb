package report_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/report"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/testkit/browsertest"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// pageOf reports on a database under a policy, which is written beside it.
func pageOf(t *testing.T, db dbtest.DB, policyText string) []byte {
	require.NoError(t, os.WriteFile(db.Beside("spvdb.toml"), []byte(policyText), 0o666))
	loaded, err := policy.Load(db.Beside("spvdb.toml"))
	require.NoError(t, err)
	r := report.Report{DB: corpus.Corpus{Reader: db.Open()}, Date: time.Date(2026, 5, 4, 3, 2, 0, 0, time.UTC)}
	request := check.Request{Families: finding.AuditRules, Policy: loaded}
	audit, err := check.Prepare(request)
	require.NoError(t, err)
	result, err := audit.Run(t.Context(), r.DB)
	require.NoError(t, err)
	r.Findings, err = web.Arrange(t.Context(), r.DB, web.Request{Request: request}, result)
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

// browser is a tab on one report.
type browser struct {
	browsertest.Browser
	address string
}

func (b browser) open(fragment string) { b.Open(b.address + fragment) }

func (b browser) search(text string) {
	b.Click("[name=q]")
	b.Eval("document.activeElement.select()")
	b.Type(text)
}

func (b browser) count() string { return b.Text(".count") }

func (b browser) firstPath() string { return b.Text("#rows a") }
