package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/specialize"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Inspector works out what a database does not hold: needs under specialization, and hazards.
// With neither asked for, it decodes nothing.
type Inspector struct {
	Spec *specialize.Settings // may be nil
	Lint bool

	hooked  bool
	modules map[int64]inspection // only those with something to say
}

type inspection struct {
	needs   []byte // in stored form; nil where the defaults hold
	hazards []verdict.Hazard
	failure error
}

// Module is what is known of the module in one file.
type Module struct {
	ID      int64  // 0 when the file has none
	Needs   []byte // in stored form, and only good until the visit ends
	Hazards []verdict.Hazard
	Failure string // why it is missing, or could not be fully analysed
}

func (i *Inspector) isIdle() bool { return !i.Lint && i.Spec.Empty() }

// Hook returns what lets an ingest show the inspector each module, which spares decoding it twice.
func (i *Inspector) Hook() load.Inspector {
	if i.isIdle() {
		return nil
	}
	i.hooked = true
	return func(u *analysis.Unit) (func(int64), error) {
		found, err := i.inspect(u)
		found.failure = err
		return func(moduleID int64) { i.keep(moduleID, found) }, nil
	}
}

func (i *Inspector) inspect(u *analysis.Unit) (found inspection, err error) {
	specialized, err := i.Spec.Apply(u)
	if err != nil {
		return found, err
	}
	if specialized != u {
		list, err := specialized.Needs()
		if err != nil {
			return found, err
		}
		found.needs = needs.Encode(list)
	}
	if !i.Lint {
		return found, nil
	}
	hazards, err := specialized.Hazards()
	found.hazards = verdict.HazardsOf(hazards)
	return found, err
}

func (i *Inspector) keep(moduleID int64, found inspection) {
	if found.needs == nil && found.hazards == nil && found.failure == nil {
		return
	}
	if i.modules == nil {
		i.modules = map[int64]inspection{}
	}
	i.modules[moduleID] = found
}

func (i *Inspector) scanStored(ctx context.Context, db *store.Reader) error {
	if i.isIdle() || i.hooked {
		return nil
	}
	for result, err := range (scan.Scan[int64, inspection]{Work: i.inspect, Release: true}).All(ctx, db.Modules()) {
		if err != nil {
			return err
		}
		result.Value.failure = result.Err
		i.keep(result.Key, result.Value)
	}
	return nil
}

// EachFile visits every row of files. It is an error if there is none, or if a specialization
// does not suit a module or is in none.
func (i *Inspector) EachFile(ctx context.Context, db *store.Reader, visit func(provenance.File, Module)) error {
	if err := i.scanStored(ctx, db); err != nil {
		return err
	}
	var slip error
	err := EachFile(db, func(f provenance.File, moduleID int64, stored []byte, failure string) {
		m := Module{ID: moduleID, Needs: stored, Failure: failure}
		found := i.modules[moduleID]
		if found.failure != nil {
			m.Failure = found.failure.Error()
			if _, isSlip := errors.AsType[*specialize.ValueError](found.failure); isSlip && slip == nil {
				slip = fmt.Errorf("%s: %w", f.String(), found.failure)
			}
		}
		if found.needs != nil {
			m.Needs = found.needs
		}
		m.Hazards = found.hazards
		visit(f, m)
	})
	return cmp.Or(err, slip, i.Spec.Unmatched())
}
