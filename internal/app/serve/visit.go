package serve

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/stats"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/store"
)

// visit is one request, on one snapshot of the database.
type visit struct {
	*Server
	ctx     context.Context
	request *http.Request
	query   url.Values

	db       corpus.Corpus // narrowed to Build
	opened   []corpus.Corpus
	complete bool
	state    string // changes whenever any answer may

	Page    string
	Build   store.Selection
	Builds  []ledger.Build // all of them, oldest first
	Notices []string
}

func (v *visit) start() (err error) {
	var named store.Selection
	if segment := v.request.PathValue("build"); segment != "" {
		label, isBuild := strings.CutPrefix(segment, buildPrefix)
		if !isBuild {
			return notFound("there is no page %s", v.request.URL.Path)
		}
		named = maybe.Of(label)
	}
	// The stamps come before the snapshot, so a write between the two can only make the next visit work again.
	file := fspath.Real(v.Database)
	v.state = stampsOf(append([]string{file, file + "-wal"}, v.Watched...))
	if v.db, err = v.open(named); err != nil {
		return err
	}
	if v.complete, err = v.db.Snapshot(); err != nil {
		return err
	}
	var revision string
	if err := v.db.SQL().GetContext(v.ctx, &revision, `SELECT id FROM _revisions ORDER BY number DESC LIMIT 1`); err != nil {
		return err
	}
	v.state += fmt.Sprint(revision, v.complete)
	if v.complete {
		v.db.WarnIfStale(v.ctx, v.notify)
	} else {
		v.notify(store.Unfinished)
	}
	v.Build = v.db.Build()
	v.Builds, err = v.db.Builds()
	return err
}

func stampsOf(paths []string) (stamps string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			stamps += fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
		stamps += ";"
	}
	return stamps
}

// open returns another reader, until the visit ends.
func (v *visit) open(build store.Selection) (corpus.Corpus, error) {
	stored := corpus.Stored{ReadOptions: store.ReadOptions{Build: build, Notify: v.notify}, AllowStale: v.AllowStale}
	db, err := stored.Open(v.ctx, v.Database)
	if err != nil && build.Known {
		return db, refusal{http.StatusNotFound, err}
	}
	if err == nil {
		v.opened = append(v.opened, db)
	}
	return db, err
}

// everyBuild is the visit's database with no build selected.
func (v *visit) everyBuild() (corpus.Corpus, error) {
	if !v.Build.Known {
		return v.db, nil
	}
	db, err := v.open(store.Selection{})
	if err == nil {
		_, err = db.Snapshot()
	}
	return db, err
}

func (v *visit) close() {
	for _, db := range v.opened {
		_ = db.Close() // it was only read
	}
	v.opened = nil
}

func (v *visit) notify(notice string) {
	if !slices.Contains(v.Notices, notice) {
		v.Notices = append(v.Notices, notice)
	}
}

// number returns a parameter that is a whole number, if it is one.
func (v *visit) number(name string) maybe.Int {
	n, err := strconv.ParseInt(v.query.Get(name), 10, 64)
	return maybe.If(n, err == nil)
}

// demands returns what the shaders are held to.
func (v *visit) demands() (web.Request, error) { return v.requests.get(v.state, "", v.Request) }

var errUnfinished = errors.New("there is no verdict until the ingest has finished")

// audit returns the findings of the selected build.
func (v *visit) audit() (*web.Findings, error) {
	if !v.complete {
		return nil, refusal{http.StatusServiceUnavailable, errUnfinished}
	}
	return v.findings.get(v.state, fmt.Sprint(v.Build), func() (*web.Findings, error) {
		request, err := v.demands()
		if err != nil {
			return nil, err
		}
		c, err := check.Prepare(request.Request)
		if err != nil {
			return nil, err
		}
		result, err := c.RunAgain(v.Server.ctx, v.db)
		if err != nil {
			return nil, err
		}
		return web.Arrange(v.Server.ctx, v.db, request, result)
	})
}

// auditIfAny is for a page that has more to show than findings. It returns nil, with a notice, if there are none to be had.
func (v *visit) auditIfAny() *web.Findings {
	findings, err := v.audit()
	if err != nil {
		v.notify("findings are not shown: " + err.Error())
		return nil
	}
	return findings
}

func (v *visit) statistics() (*stats.Stats, error) {
	return v.stats.get(v.state, fmt.Sprint(v.Build), func() (*stats.Stats, error) { return stats.Of(v.Server.ctx, v.db) })
}
