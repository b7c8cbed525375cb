package serve_test

import (
	"context"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/serve"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/testkit/dbtest"
	. "github.com/spvdb/spvdb/internal/testkit/spvtest"
)

const endless = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) `

var patient = store.Limits{Time: time.Hour, Rows: 300}

type site struct {
	t *testing.T
	*serve.Server
}

// siteOf holds the shaders to a policy beside the database.
func siteOf(t *testing.T, db dbtest.DB, limits store.Limits) site {
	path := db.Beside("spvdb.toml")
	require.NoError(t, os.WriteFile(path, []byte(`profiles = ["android-2022"]`), 0o666))
	request := func() (web.Request, error) {
		p, err := policy.Load(path)
		return web.Request{Request: check.Request{Families: finding.AuditRules, Policy: p}}, err
	}
	return site{t, serve.New(t.Context(), serve.Options{Database: db.Path, Request: request, Watched: []string{path}, Limits: limits})}
}

func (s site) send(r *http.Request) (int, string) {
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w.Code, w.Body.String()
}

func (s site) get(path string) (int, string) {
	return s.send(httptest.NewRequestWithContext(s.t.Context(), http.MethodGet, "http://localhost"+path, nil))
}

func (s site) page(path string) string {
	s.t.Helper()
	status, body := s.get(path)
	require.Equal(s.t, http.StatusOK, status, "%s: %s", path, alert.FindString(body))
	return body
}

func asking(sql string) string { return "?sql=" + url.QueryEscape(sql) }

func TestItAnswersOnlyItsOwnUser(t *testing.T) {
	s := siteOf(t, dbtest.OfModule(t, Compute()), patient)
	for _, c := range []struct {
		method, host, headers string
		status                int
	}{
		{"GET", "127.0.0.1:7230", "", 200},
		{"GET", "LOCALHOST:9000", "Origin=http://localhost:9000 Sec-Fetch-Site=same-origin", 200},
		{"HEAD", "[::1]:7230", "Sec-Fetch-Site=none", 200},
		{"GET", "localhost", "Sec-Fetch-Site=cross-site Sec-Fetch-Dest=document", 200},
		{"GET", "example.test:7230", "", 403},
		{"GET", "localhost.example.test", "", 403},
		{"GET", "", "", 403},
		{"GET", "localhost:7230", "Origin=http://example.test", 403},
		{"GET", "localhost:7230", "Origin=http://localhost:8000", 403},
		{"GET", "localhost:7230", "Origin=null", 403},
		{"GET", "localhost", "Sec-Fetch-Site=cross-site Sec-Fetch-Dest=script", 403},
		{"GET", "localhost", "Sec-Fetch-Site=same-site Sec-Fetch-Dest=iframe", 403},
		{"POST", "localhost", "", 405},
	} {
		for _, path := range []string{"/", "/sql.csv", "/style.css"} {
			r := httptest.NewRequestWithContext(t.Context(), c.method, path, nil)
			r.Host = c.host
			for header := range strings.FieldsSeq(c.headers) {
				name, value, _ := strings.Cut(header, "=")
				r.Header.Set(name, value)
			}
			status, _ := s.send(r)
			assert.Equal(t, c.status, status, "%v %s", c, path)
		}
	}
}

func TestSQLChangesNothing(t *testing.T) {
	db := dbtest.OfModule(t, Compute())
	s, before := siteOf(t, db, patient), Read(t, db.Path)
	for _, sql := range []string{
		"DELETE FROM _files", "COMMIT; CREATE TABLE mine (a)", "DROP TABLE temp.operands", "PRAGMA journal_mode = WAL",
		"COMMIT; VACUUM INTO '" + db.Beside("copy.db") + "'", "COMMIT; ATTACH '" + db.Beside("copy.db") + "' AS other",
	} {
		assert.Contains(t, s.page("/sql"+asking(sql)), `role="alert"`, sql)
	}
	assert.Equal(t, before, Read(t, db.Path))
	assert.NoFileExists(t, db.Beside("copy.db"))
}

func TestAResultThatIsCutShortSaysSo(t *testing.T) {
	db := dbtest.OfModule(t, Compute())
	s := siteOf(t, db, patient)
	page := s.page("/sql" + asking(endless+"SELECT i FROM n") + "&page=2")
	assert.Contains(t, page, "more than 300 rows")
	assert.Contains(t, page, "201 to 300 of 300")
	status, _ := s.get("/sql.csv" + asking(endless+"SELECT i FROM n"))
	assert.Equal(t, http.StatusBadRequest, status)
	assert.Equal(t, 301, strings.Count(s.page("/sql.csv"+asking(endless+"SELECT i FROM n LIMIT 300")), "\n"))

	hasty := siteOf(t, db, store.Limits{Time: 100 * time.Millisecond, Rows: 10})
	assert.Contains(t, hasty.page("/sql"+asking(endless+"SELECT i FROM n WHERE i = 1")), "stopped after 100ms")
}

func TestPagesAnswerBesideARunawayQueryWhichEndsWithItsRequest(t *testing.T) {
	s := siteOf(t, dbtest.OfModule(t, Compute()), patient)
	listener, err := serve.Listen(t.Context(), 0)
	require.NoError(t, err)
	started, ended := make(chan struct{}), make(chan struct{})
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(started)
		s.ServeHTTP(w, r)
		close(ended)
	}))
	require.NoError(t, server.Listener.Close())
	server.Listener = listener
	server.Start()
	defer server.Close()
	ctx, leave := context.WithCancel(t.Context())
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/sql"+asking(endless+"SELECT i FROM n WHERE i = 1"), nil)
	require.NoError(t, err)
	go func() {
		if response, err := server.Client().Do(r); err == nil {
			_, _ = io.Copy(io.Discard, response.Body)
			_ = response.Body.Close()
		}
	}()
	<-started
	for _, path := range []string{"/", "/shaders", "/shader?path=a.spv", "/sql"} {
		s.page(path)
	}
	select {
	case <-ended:
		t.Error("the query ended by itself")
	default:
	}
	leave()
	<-ended
}

func TestItFollowsTheDatabaseAndThePolicy(t *testing.T) {
	db := dbtest.OfModule(t, Compute())
	s := siteOf(t, db, patient)
	assert.Contains(t, s.page("/"), "PASSED: 1 module")

	dir := Files{"doubles.spv": Compute("OpCapability Float64")}.Write(t, db.Beside("shaders"))
	assert.Contains(t, s.page("/"), "is stale")
	db.Ingest(ingest.Options{}, dir)
	assert.NoFileExists(t, db.Path+"-wal", "the server keeps no connection")
	assert.Contains(t, s.page("/"), "FAILED: 2 modules")
	assert.Contains(t, s.page("/shaders?target=android-2022"), "doubles.spv")

	require.NoError(t, os.WriteFile(db.Beside("spvdb.toml"), []byte("[capabilities]\ndeny = ['Int64']"), 0o666))
	assert.Contains(t, s.page("/"), "PASSED: 2 modules")

	db.Change("UPDATE meta SET complete = 0")
	assert.Contains(t, s.page("/"), "no verdict")
	assert.NotContains(t, s.page("/"), "PASSED")

	require.NoError(t, os.Remove(db.Path))
	status, _ := s.get("/")
	assert.Equal(t, http.StatusInternalServerError, status)
	db.Ingest(ingest.Options{}, dir+"/doubles.spv")
	assert.Contains(t, s.page("/"), "PASSED: 1 module")
}

func TestAWrongAddressIsNoEmptyAnswer(t *testing.T) {
	s := siteOf(t, dbtest.OfModule(t, Compute()), patient)
	for _, path := range []string{
		"/absent/", "/build=absent/", "/shader", "/shader?path=absent", "/shader?path=a.spv&tab=absent", "/problems?by=absent",
		"/problems?target=absent", "/shaders?target=absent", "/shaders?fix=1", "/sql?query=absent",
	} {
		status, _ := s.get(path)
		assert.Equal(t, http.StatusNotFound, status, path)
	}
	assert.Contains(t, s.page("/shaders?sort=absent"), "there is no metric")
	for _, page := range []string{"-1", "99", "9223372036854775807", "x"} {
		assert.Contains(t, s.page("/shaders?page="+page), "1 to 1 of 1")
		assert.Contains(t, s.page("/shader?path=a.spv&page="+page+"&at="+page), "OpReturn")
	}
}

var (
	alert = regexp.MustCompile(`role="alert">[^<]*`)
	link  = regexp.MustCompile(`<a [^>]*href="([^"#][^"]*)`)
	bar   = regexp.MustCompile(`(?s)<a class="bar" href="([^"]+)".*?<b>(\d+)</b>`)
)

func TestBarsAreExactFilters(t *testing.T) {
	s := siteOf(t, dbtest.Of(t, Files{
		"a.spv": Compute("OpCapability Int64"), "b.spv": Compute("Version 1.3; OpCapability Int64Atomics"),
		"c.spv": Read(t, Repo("testdata/shaders/mesh.frag.spv")), "d.spv": nil,
	}), patient)
	bars := bar.FindAllStringSubmatch(s.page("/"), -1)
	assert.Greater(t, len(bars), 8)
	for _, b := range bars {
		assert.Contains(t, s.page("/"+html.UnescapeString(b[1])), " of "+b[2]+"</span>", b[1])
	}
}

func TestFiltersOnFindingsCombineWithTheRest(t *testing.T) {
	db := dbtest.Of(t, Files{
		"a.spv": Compute("OpCapability Float64"), "b.spv": Compute("OpCapability Float64; %_ = OpIAdd %u32 %u32(1) %u32(2)"), "c.spv": Compute(),
	})
	s := siteOf(t, db, patient)
	require.NoError(t, os.WriteFile(db.Beside("spvdb.toml"), []byte(`profiles = ["android-2022"]
		rule = [{name = "own", sql = "SELECT 'wrong' AS message"}]`), 0o666))
	name := regexp.MustCompile(`class="file">([^<]*)`)
	for query, want := range map[string]string{
		"target=android-2022":                 "(no file) a.spv b.spv",
		"target=android-2022&sort=arithmetic": "b.spv a.spv (no file)",
		"q=A.SPV":                             "a.spv",
		"q=_.spv":                             "",
		"q=%25":                               "",
		"target=android-2022&q=b.spv":         "b.spv",
		"fix=1&problem=error:+capability+Float64":    "a.spv b.spv",
		"problem=error:+own&sort=instruction_count":  "(no file)",
		"sort=arithmetic&capability=Float64&q=*.spv": "b.spv a.spv",
	} {
		var names []string
		for _, match := range name.FindAllStringSubmatch(s.page("/shaders?"+query), -1) {
			names = append(names, match[1])
		}
		assert.Equal(t, want, strings.Join(names, " "), query)
	}
	assert.Contains(t, s.page("/shader?path=&root="), "wrong")
}

func TestACorpusTooLargeToLintStillShowsEachShadersHazards(t *testing.T) {
	defer func(most int) { web.MostLinted = most }(web.MostLinted)
	web.MostLinted = 0
	db := dbtest.OfModule(t, Read(t, Repo("testdata/hazards/blur.comp.spv")))
	s := siteOf(t, db, patient)
	assert.Contains(t, s.page("/"), "Hazards were not looked for")
	assert.Contains(t, s.page("/shader?path=a.spv"), "divergent-barrier")
	const waiver = `waiver = [{rule = "divergent-barrier", reason = "known"}, {rule = "out-of-bounds", reason = "unused"}]`
	require.NoError(t, os.WriteFile(db.Beside("spvdb.toml"), []byte(waiver), 0o666))
	assert.Contains(t, s.page("/shader?path=a.spv&tab=findings"), "Nothing was found")
}

func TestEveryLinkLeadsSomewhereAndTextStaysText(t *testing.T) {
	const markup = `<img src=x>'&`
	named := func(extra string) []byte {
		return Compute(strings.ReplaceAll(`OpCapability Float64; OpExtension "@"; %file = OpString "@"; OpSource GLSL 450 %file "@ barrier()"
			OpModuleProcessed "define-macro A=@"; OpName %main "@"; OpName %list "@"; OpLine %file 1 1
			%list = OpVariable %ptr<Private,array<u32,4>> Private; %at = OpAccessChain %ptr<Private,u32> %list %u32(9); OpStore %at %u32(0)`, "@", markup), extra)
	}
	db := dbtest.New(t)
	db.Ingest(ingest.Options{}, Files{markup + "?#%.spv": named(""), "gone.spv": nil}.Write(t, db.Beside("old")))
	db.Ingest(ingest.Options{Label: markup + "/..?#%"}, Files{markup + "?#%.spv": named("%_ = OpIAdd %u32 %u32(1) %u32(2)")}.Write(t, db.Beside(markup)))
	db.Change(`CREATE TABLE "` + markup + `" ("` + markup + `")`)
	s := siteOf(t, db, patient)
	waiting := []string{"/", "/sql" + asking(`SELECT * FROM findings`), "/sql" + asking(`SELECT * FROM "`+markup+`", "`+markup+`?"`)}
	// One page of each kind is enough: the same path within a build, and the same parameters.
	seen := map[string]bool{}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		page := s.page(waiting[0])
		assert.NotContains(t, page, "<img src=x", waiting[0])
		assert.NotContains(t, page, "ZgotmplZ", waiting[0])
		here, err := url.Parse(waiting[0])
		require.NoError(t, err)
		if !strings.HasSuffix(here.Path, "/sql") {
			assert.Empty(t, alert.FindString(page), waiting[0])
		}
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			next, err := here.Parse(html.UnescapeString(match[1]))
			require.NoError(t, err)
			require.Empty(t, next.Host)
			if kind := kindOf(next); !seen[kind] {
				seen[kind], waiting = true, append(waiting, next.RequestURI())
			}
		}
	}
	assert.Greater(t, len(seen), 40)
}

func kindOf(address *url.URL) string {
	query := address.Query()
	for key := range query {
		if key != "tab" && key != "by" && key != "path" {
			query.Set(key, "")
		}
	}
	query.Del("label")
	query.Del("root")
	if strings.HasSuffix(address.Path, "/shaders") && len(query) > 1 {
		return "several filters"
	}
	return address.Path[strings.LastIndexByte(address.Path, '/'):] + query.Encode()
}
