// Package serve is the explorer: pages about a database, made on request for a browser on the same machine.
package serve

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/app/listing"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/db/store"
)

//go:embed pages assets
var files embed.FS

// Options says what to serve.
type Options struct {
	Database   string
	AllowStale bool
	// Request says what the shaders are held to. It is asked again when the database or a Watched file has changed.
	Request func() (web.Request, error)
	Watched []string
	Limits  store.Limits // of a user's SQL
	Version string
}

// Server answers for one database. It keeps no connection between requests, as even an idle one
// would keep an ingest from making the database a single file again.
type Server struct {
	Options
	ctx context.Context // of the work that requests share, which outlasts any one of them
	mux *http.ServeMux

	requests memo[web.Request]
	lists    memo[listing.Page]
	findings memo[*web.Findings]
	lines    memo[[]web.Line]
	stats    memo[*stats.Stats]
	charts   memo[[]chart]
	diffs    memo[*diff.Diff]
}

// New returns a server that works until ctx ends.
func New(ctx context.Context, options Options) *Server {
	s := &Server{Options: options, ctx: ctx, mux: http.NewServeMux()}
	addPage(s, "{$}", "overview", overviewPage)
	addPage(s, "shaders", "shaders", listPage)
	addPage(s, "shader", "shader", shaderPage)
	addPage(s, "problems", "problems", problemsPage)
	addPage(s, "builds", "builds", buildsPage)
	addPage(s, "compare", "compare", comparePage)
	addPage(s, "sql", "sql", sqlPage)
	s.route("sql.csv", sendCSV)
	s.mux.HandleFunc("GET /style.css", sendStyle)
	for _, name := range []string{"code.js", "sql.js", "icon.svg"} {
		s.mux.HandleFunc("GET /"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "assets/"+name) })
	}
	return s
}

func sendStyle(w http.ResponseWriter, _ *http.Request) {
	own, _ := files.ReadFile("assets/serve.css") // embedded files cannot fail to be read
	w.Header().Set("Content-Type", "text/css; charset=utf-8")
	fmt.Fprintf(w, "%s\n%s", web.Style, own)
}

// Listen takes a port of the loopback interface, or any free one for 0.
func Listen(ctx context.Context, port int) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port)))
}

// Serve answers until the server's context ends.
func (s *Server) Serve(listener net.Listener) error {
	server := &http.Server{Handler: s, ReadHeaderTimeout: time.Minute, BaseContext: func(net.Listener) context.Context { return s.ctx }}
	defer context.AfterFunc(s.ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// route adds a view of all builds, and of each.
func (s *Server) route(path string, answer func(*visit, http.ResponseWriter) error) {
	handle := func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Server: s, ctx: r.Context(), request: r, query: r.URL.Query()}
		defer v.close()
		err := v.start()
		if err == nil {
			err = answer(v, w)
		}
		if err != nil {
			v.sendError(w, err)
		}
	}
	s.mux.HandleFunc("GET /"+path, handle)
	s.mux.HandleFunc("GET /{build}/"+path, handle)
}

// frame is what pages/frame.html shows around the content of a page.
type frame[T any] struct {
	Visit   *visit
	Content T
}

func addPage[T any](s *Server, path, name string, content func(*visit) (T, error)) {
	layout := layoutOf(name)
	s.route(path, func(v *visit, w http.ResponseWriter) error {
		v.Page = name
		made, err := content(v)
		if err != nil {
			return err
		}
		return sendPage(v, w, layout(), http.StatusOK, made)
	})
}

func layoutOf(name string) func() *template.Template {
	return sync.OnceValue(func() *template.Template {
		return template.Must(web.Templates(addresses{}).Funcs(templateFuncs).ParseFS(files, "pages/frame.html", "pages/"+name+".html"))
	})
}

// sendPage lets go of the database first, as a slow reader of the page must not hold up an ingest.
func sendPage[T any](v *visit, w http.ResponseWriter, layout *template.Template, status int, content T) error {
	v.close()
	var page bytes.Buffer
	if err := layout.ExecuteTemplate(&page, "frame.html", frame[T]{v, content}); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w) // fails only if the browser has gone
	return nil
}

// refusal is an error in what was asked for.
type refusal struct {
	status int
	error
}

func notFound(layout string, args ...any) error {
	return refusal{http.StatusNotFound, fmt.Errorf(layout, args...)}
}

func badRequest(err error) error { return refusal{http.StatusBadRequest, err} }

var errorLayout = layoutOf("error")

func (v *visit) sendError(w http.ResponseWriter, cause error) {
	status := http.StatusInternalServerError
	if refused, is := errors.AsType[refusal](cause); is {
		status = refused.status
	}
	if err := sendPage(v, w, errorLayout(), status, cause.Error()); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
