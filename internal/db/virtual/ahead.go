package virtual

import (
	"slices"

	"github.com/spvdb/spvdb/internal/input/scan"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// A cursor earns credit for each module that it decodes in order of id, and loses some for each
// that it passes over. With enough, the modules that follow are decoded ahead of it on other
// cores. So a scan gains, and a join that visits most modules, while a point query starts nothing.
// A join needs more, since all that was decoded ahead is wasted when it leaps on.
const (
	creditForScan = 16
	mostCredit    = 512
)

var creditForJoin int64 = 256 // tests lower it

// reader decodes the modules that one cursor asks for.
type reader struct {
	source *Source
	credit int64
	last   int64 // the highest id of the run of modules so far

	ahead *scan.Stream[int64, *decoded] // of the modules after last, or nil
}

// next returns the first module with an id from low to high, or nil. In a scan, it may pass over
// modules that have no row for the request.
func (r *reader) next(low, high int64, q request) (*decoded, error) {
	if err := r.source.ctx.Err(); err != nil {
		return nil, err
	}
	isScan := low != high
	if d := r.source.recall(low); d != nil && (r.ahead == nil || !isScan) {
		return d, nil
	}
	if low <= r.last { // as for a second file that holds an earlier module
		r.charge(1)
		if r.credit == 0 {
			r.last = low
		}
		return r.source.decode(low, high)
	}
	needed := int64(creditForScan)
	if !isScan {
		needed = creditForJoin
		r.charge(low - r.last - 1)
	}
	if r.ahead == nil && r.credit >= needed {
		r.start(low, q, isScan)
	}
	r.credit = min(r.credit+1, mostCredit)
	if r.ahead != nil {
		return r.nextAhead(low, high)
	}
	d, err := r.source.decode(low, high)
	r.last = low
	if d != nil {
		r.last = d.id
	}
	return d, err
}

func (r *reader) charge(amount int64) {
	r.credit = max(r.credit-amount, 0)
	if r.credit == 0 {
		r.stop()
	}
}

func (r *reader) start(from int64, q request, isScan bool) {
	q.conditions = slices.Clone(q.conditions)
	work := func(u *analysis.Unit) (*decoded, error) {
		d := &decoded{unit: u}
		// An error is left for the cursor to meet, whose request may be another by then.
		selected, err := d.selectRows(q)
		if isScan && err == nil && selected.count == 0 {
			u.Release()
			d = nil
		}
		return d, nil
	}
	r.ahead = scan.Scan[int64, *decoded]{Work: work}.Stream(r.source.ctx, r.source.shelf.From(from))
}

func (r *reader) nextAhead(low, high int64) (*decoded, error) {
	for {
		result, more, err := r.ahead.Next()
		if !more {
			r.stop()
			return nil, err
		}
		r.last = result.Key
		r.source.decodes.Add(1)
		switch {
		case result.Key < low:
			continue
		case result.Key > high: // there is no such module
			return nil, nil
		case result.Err != nil:
			return nil, inModule(result.Key, result.Err)
		case result.Value != nil:
			result.Value.id = result.Key
			r.source.remember(result.Value)
			return result.Value, nil
		}
	}
}

// stop waits for the workers to end.
func (r *reader) stop() {
	if r.ahead != nil {
		r.ahead.Close()
		r.ahead = nil
	}
}

// restart forgets the modules so far.
func (r *reader) restart() {
	r.stop()
	r.credit, r.last = 0, -1
}
