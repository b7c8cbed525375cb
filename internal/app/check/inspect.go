package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/lint"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/specialize"
	"github.com/spvdb/spvdb/internal/verdict"
)

// Inspector works out what a database does not hold: needs under specialization, and hazards.
// With neither asked for, it decodes nothing.
type Inspector struct {
	Spec *specialize.Settings // may be nil
	Lint []*lint.Rule

	hooked  bool
	modules map[int64]inspection // only those with something to say
}

type inspection struct {
	needs   []byte // in stored form; nil where the defaults hold
	hazards []lint.Hazard
	failure error
}

// Module is what is known of the module in one file.
type Module struct {
	ID      int64  // 0 when the file has none
	Needs   []byte // in stored form, and only good until the visit ends
	Hazards []lint.Hazard
	Failure string // why it is missing, or could not be fully analysed
}

func (i *Inspector) isIdle() bool { return len(i.Lint) == 0 && i.Spec.Empty() }

// Hook returns what lets an ingest show the inspector each module, which spares decoding it twice.
func (i *Inspector) Hook() load.Inspector {
	if i.isIdle() {
		return nil
	}
	i.hooked = true
	return func(u *analysis.Unit) (func(int64), error) {
		found := i.inspect(u)
		return func(moduleID int64) { i.keep(moduleID, found) }, nil
	}
}

func (i *Inspector) inspect(u *analysis.Unit) inspection {
	inspected, err := verdict.Inspector{Spec: i.Spec, Lint: i.Lint, Needs: verdict.ChangedNeeds}.Inspect(u)
	found := inspection{hazards: inspected.Hazards, failure: err}
	if inspected.Specialized {
		found.needs = needs.Encode(inspected.Needs)
	}
	return found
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

func (i *Inspector) scanStored(ctx context.Context, db corpus.Corpus) error {
	if i.isIdle() || i.hooked {
		return nil
	}
	work := func(u *analysis.Unit) (inspection, error) { return i.inspect(u), nil }
	for result, err := range (scan.Scan[int64, inspection]{Work: work, Release: true}).All(ctx, db.Modules()) {
		if err != nil {
			return err
		}
		result.Value.failure = cmp.Or(result.Err, result.Value.failure)
		i.keep(result.Key, result.Value)
	}
	return nil
}

// EachFile visits every row of files. It is an error if there is none, or if a specialization
// does not suit a module or is in none.
func (i *Inspector) EachFile(ctx context.Context, db corpus.Corpus, visit func(provenance.File, Module)) error {
	if err := i.scanStored(ctx, db); err != nil {
		return err
	}
	var slip error
	err := db.EachNeeds(func(f provenance.File, moduleID int64, stored []byte, failure string) {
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
