// Package measure has a driver compile a corpus, and stores its figures.
package measure

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/sqlite"
	"github.com/spvdb/spvdb/internal/db/tables"
	"github.com/spvdb/spvdb/internal/gpu/driver"
	"github.com/spvdb/spvdb/internal/policy"
)

// Options adjusts [Run].
type Options struct {
	corpus.Stored
	Paths    []string       // on disk, that the database holds; nil for all of it
	Policy   *policy.Policy // may be nil
	Alone    bool           // take no notice of pipelines
	Retry    bool           // compile again what failed
	Jobs     int            // workers; 0 for one a core
	Wait     time.Duration  // for another writer; 0 for the default
	Warn     func(string)
	Progress func(done, total int) // may be nil
}

// Summary is what a run did for one chip and driver. A stage is an entry point, alone or in one pipeline.
type Summary struct {
	GPU      string `json:"gpu"`
	Driver   string `json:"driver"`
	Measured int    `json:"measured"` // stages that have figures
	Failed   int    `json:"failed"`
	// Failures counts the stages that have none, by reason.
	Failures map[string]int `json:"failures"`
	Compiled int            `json:"compiled"` // pipelines that this run worked on
	Kept     int            `json:"kept"`     // pipelines that an earlier one had done
	// DriverSeconds is the time spent in the driver, by all workers together. Of that, StartSeconds went on making devices.
	DriverSeconds float64 `json:"driver_seconds"`
	StartSeconds  float64 `json:"start_seconds"`
}

func (s *Summary) count(reason string) {
	if reason == "" {
		s.Measured++
		return
	}
	s.Failed++
	s.Failures[reason]++
}

// run is one measuring of a database, which it writes on one connection and reads on another.
type run struct {
	Options
	writer     *load.Writer
	db         corpus.Corpus
	hasChanged bool
}

// Run compiles, with each driver, whatever has no result from it. What it has done is kept even if it fails.
func Run(ctx context.Context, database string, drivers []*driver.Driver, options Options) (summaries []Summary, err error) {
	options.Jobs = cmp.Or(max(options.Jobs, 0), runtime.GOMAXPROCS(0))
	r := &run{Options: options}
	r.writer, err = load.Open(ctx, database, tables.Catalog, load.Options{Wait: cmp.Or(r.Wait, sqlite.DefaultWait), Notify: r.Notify})
	if err != nil {
		return nil, err
	}
	defer func() {
		if r.hasChanged {
			err = errors.Join(err, r.writer.Finish())
		}
		err = errors.Join(err, r.writer.Close())
	}()
	if r.db, err = r.Open(ctx, database); err != nil {
		return nil, err
	}
	defer r.db.Close()
	// The writer's lock keeps the modules as they are. A snapshot would only make the log grow.
	if complete, err := r.db.Complete(); err != nil || !complete {
		return nil, cmp.Or(err, r.db.RequireComplete())
	}
	r.db.WarnIfStale(ctx, r.Warn)
	jobs, err := r.plan()
	if err != nil {
		return nil, err
	}
	targets, err := r.claim(drivers)
	for i := 0; i < len(drivers) && err == nil; i++ {
		summary := Summary{GPU: targets[i].GPU, Driver: targets[i].Driver, Failures: map[string]int{}}
		err = r.measure(ctx, drivers[i], targets[i], jobs, &summary)
		summary.StartSeconds = drivers[i].Starting().Seconds()
		summary.DriverSeconds += summary.StartSeconds
		summaries = append(summaries, summary)
	}
	return summaries, err
}

func (r *run) claim(drivers []*driver.Driver) (targets []figures.Target, err error) {
	for _, d := range drivers {
		target, err := r.writer.Figures().Claim(figures.Target{GPU: d.GPU, Driver: d.Version, Build: d.Build})
		if err != nil {
			return nil, err
		}
		targets = append(targets, target)
	}
	changed, err := r.writer.Figures().SetLatest(targets)
	r.hasChanged = r.hasChanged || changed
	return targets, err
}
