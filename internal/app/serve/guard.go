package serve

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// contentPolicy lets a page use the server's own script, style and icon, and reach nothing else.
const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

// ServeHTTP answers only what a person on this machine asked for.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Security-Policy":      contentPolicy,
		"X-Content-Type-Options":       "nosniff",
		"Cross-Origin-Resource-Policy": "same-origin",
		"Cross-Origin-Opener-Policy":   "same-origin",
		"Referrer-Policy":              "same-origin",
		"Cache-Control":                "no-cache",
	} {
		w.Header().Set(name, value)
	}
	switch {
	case !isLoopback(r.Host):
		http.Error(w, "spvdb serve answers only as localhost or 127.0.0.1", http.StatusForbidden)
	case isFromAnotherSite(r):
		http.Error(w, "spvdb serve does not answer other sites", http.StatusForbidden)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "spvdb serve is read-only", http.StatusMethodNotAllowed)
	default:
		s.mux.ServeHTTP(w, r)
	}
}

// isLoopback stops a site that points a name of its own at this machine. Any port will do, as a tunnel has its own.
func isLoopback(host string) bool {
	return slices.Contains([]string{"localhost", "127.0.0.1", "::1"}, strings.ToLower((&url.URL{Host: host}).Hostname()))
}

// isFromAnotherSite allows following a link from elsewhere, as the site that has it cannot read the page.
func isFromAnotherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && !strings.EqualFold(origin, "http://"+r.Host) {
		return true
	}
	isOwn := slices.Contains([]string{"", "none", "same-origin"}, r.Header.Get("Sec-Fetch-Site"))
	return !isOwn && r.Header.Get("Sec-Fetch-Dest") != "document"
}
