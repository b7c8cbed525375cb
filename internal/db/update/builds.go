package update

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/load"
)

func namesByPlace(label string) bool { return label == ledger.Latest || label == ledger.Previous }

// claimBuild settles which build the run writes to, and records it.
func (r *run) claimBuild() error {
	r.Label = safetext.Valid(r.Label)
	if namesByPlace(r.Label) {
		build, err := r.writer.FindBuild(r.Label)
		if err != nil {
			return err
		}
		r.Label = build.Label
	}
	return r.writer.PutBuild(ledger.Build{Label: r.Label, Time: time.Now().UTC().Format(time.RFC3339), Meta: r.Meta})
}

// Forgotten is what went with some builds.
type Forgotten struct {
	Builds, Files int
	Modules       int // that no other build holds
}

// ForgetBuild drops the build that [ledger.Ledger.FindBuild] finds by this name. Of the options, it uses Wait and Events.
func ForgetBuild(ctx context.Context, database, name string, options Options) (Forgotten, error) {
	return options.forgetBuilds(ctx, database, func(w *load.Writer) ([]ledger.Build, error) {
		build, err := w.FindBuild(name)
		return []ledger.Build{build}, err
	})
}

// KeepNewest drops all but the newest builds. Of the options, it uses Wait and Events.
func KeepNewest(ctx context.Context, database string, count int, options Options) (Forgotten, error) {
	if count < 1 {
		return Forgotten{}, fmt.Errorf("cannot keep %d builds: it must be at least 1", count)
	}
	return options.forgetBuilds(ctx, database, func(w *load.Writer) ([]ledger.Build, error) {
		builds, err := w.Builds()
		return builds[:max(len(builds)-count, 0)], err
	})
}

// forgetBuilds does all or nothing.
func (o Options) forgetBuilds(ctx context.Context, database string, choose func(*load.Writer) ([]ledger.Build, error)) (f Forgotten, err error) {
	w, err := Options{Wait: o.Wait, Events: o.Events}.open(ctx, database, false)
	if err != nil {
		return f, err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	builds, err := choose(w)
	if err != nil || len(builds) == 0 {
		return f, err
	}
	before, err := w.Totals()
	if err != nil {
		return f, err
	}
	for _, build := range builds {
		files, err := w.ForgetBuild(build.Label)
		if err != nil {
			return Forgotten{}, err
		}
		if err := ctx.Err(); err != nil {
			return Forgotten{}, err
		}
		f.Files += files
	}
	if err := w.Finish(); err != nil {
		return Forgotten{}, err
	}
	after, err := w.Totals()
	f.Builds, f.Modules = len(builds), before.Modules-after.Modules
	return f, err
}
