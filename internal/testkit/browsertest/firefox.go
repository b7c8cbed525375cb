package browsertest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spvdb/spvdb/internal/testkit/spvtest"
)

// Firefox sends whatever it would fetch for itself to the test's server, which refuses it.
const firefoxSettings = `user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", %[1]q);
user_pref("network.proxy.http_port", %[2]s);
user_pref("network.proxy.ssl", %[1]q);
user_pref("network.proxy.ssl_port", %[2]s);
user_pref("network.proxy.allow_bypass", false);
user_pref("network.proxy.failover_direct", false);
user_pref("network.trr.mode", 5);
user_pref("network.dns.disablePrefetch", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
`

const firefoxHarness = `<!doctype html><iframe src="/page%s" width="1280" height="900"></iframe><script>
document.querySelector("iframe").onload = ({target}) => {
	const request = new XMLHttpRequest();
	request.open("POST", "/answer", false);
	request.send(%s.map((selector) => target.contentDocument.querySelector(selector)?.textContent).join("|"));
};</script>`

// InFirefox loads a page at a fragment, and returns the text of each selector's first element, with "|" between them.
func InFirefox(t *testing.T, page []byte, fragment string, selectors ...string) string {
	firefox, answers := spvtest.Peer(t, "firefox-esr"), make(chan string, 1)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /page", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(page) })
	mux.HandleFunc("GET /harness", func(w http.ResponseWriter, _ *http.Request) {
		list, _ := json.Marshal(selectors) // strings always encode
		fmt.Fprintf(w, firefoxHarness, fragment, list)
	})
	mux.HandleFunc("POST /answer", func(_ http.ResponseWriter, r *http.Request) {
		answer, _ := io.ReadAll(r.Body)
		answers <- string(answer)
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	host, port, err := net.SplitHostPort(server.Listener.Addr().String())
	require.NoError(t, err)
	profile := spvtest.Files{"user.js": fmt.Appendf(nil, firefoxSettings, host, port)}.Write(t, t.TempDir())
	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	defer stop()
	// It takes its picture and ends once the harness has loaded, which waits for the answer to be sent.
	cmd := exec.CommandContext(ctx, firefox, "--headless", "--no-remote", "--profile", profile, "--screenshot", profile+"/page.png", server.URL+"/harness")
	cmd.Env = append(os.Environ(), "HOME="+profile)
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, string(out))
	require.Len(t, answers, 1, string(out))
	return <-answers
}
