package diff

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
)

// The kinds of condition.
const (
	newRequirement  = "new-requirement"
	higherLimit     = "higher-limit"
	layoutChange    = "layout-change"
	newHazard       = "new-hazard"
	precisionChange = "precision-change"
	totalGrowth     = "growth"
	entryGrowth     = "each"
)

// Conditions lists the forms that [ParseCondition] takes.
const Conditions = "new-requirement, higher-limit, layout-change, new-hazard, precision-change, growth=N%, each:METRIC=N% or each:METRIC=N"

// Condition is one thing that must not change for the worse.
type Condition struct {
	text, kind string
	metric     string
	allowed    allowance
}

// allowance is how much a figure may grow. It is exact, so that growth of just that much passes.
type allowance struct {
	amount    *big.Rat
	isPercent bool
}

func (a allowance) isExceeded(before, after int64) bool {
	if after <= before {
		return false
	}
	most := a.amount
	if a.isPercent {
		most = new(big.Rat).Mul(most, big.NewRat(before, 100))
	}
	return big.NewRat(after-before, 1).Cmp(most) > 0
}

func parseAllowance(text string) (a allowance, err error) {
	number, isPercent := strings.CutSuffix(text, "%")
	amount, err := strconv.ParseFloat(number, 64)
	if err != nil || amount < 0 || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return a, fmt.Errorf("the growth to allow must be a number from 0, not %q", text)
	}
	exact, _ := new(big.Rat).SetString(strconv.FormatFloat(amount, 'f', -1, 64))
	return allowance{exact, isPercent}, nil
}

// ParseCondition reads one condition of --fail-on.
func ParseCondition(text string) (c Condition, err error) {
	c.text = strings.TrimSpace(text)
	subject, amount, hasAmount := strings.Cut(c.text, "=")
	name, isEach := strings.CutPrefix(subject, entryGrowth+":")
	switch {
	case slices.Contains([]string{newRequirement, higherLimit, layoutChange, newHazard, precisionChange}, c.text):
		c.kind = c.text
	case subject == totalGrowth && hasAmount:
		c.kind = totalGrowth
		c.allowed, err = parseAllowance(amount)
		c.allowed.isPercent = true
	case isEach && hasAmount:
		if _, err := metric.Named(name); err != nil {
			return c, err
		}
		c.kind, c.metric = entryGrowth, name
		c.allowed, err = parseAllowance(amount)
	default:
		err = fmt.Errorf("it takes %s, not %q", Conditions, text)
	}
	return c, err
}

// Gate is the outcome of holding a diff to conditions.
type Gate struct {
	Conditions []string  `json:"conditions"`
	Passed     bool      `json:"passed"`
	Failures   []Failure `json:"failures"`

	kinds map[string]bool // of the conditions that failed
}

// Failure is one reason why a gate fails. That of an each: condition is about one entry point, and fills every field.
type Failure struct {
	Condition string    `json:"condition"`
	Path      string    `json:"path,omitempty"`
	Entry     string    `json:"entry,omitempty"`
	Stage     string    `json:"stage,omitempty"`
	Metric    string    `json:"metric,omitempty"`
	GPU       string    `json:"gpu,omitempty"` // if several are compared
	Old       maybe.Int `json:"old,omitzero"`
	New       maybe.Int `json:"new,omitzero"`
	Message   string    `json:"message"`

	entry *entryPair
}

func (f Failure) String() string {
	return render.Join(": ", render.Join(": ", f.Path, f.Entry), f.Message)
}

// Passed reports whether every file could be read, and no gate has failed.
func (d *Diff) Passed() bool { return len(d.Unreadable) == 0 && (d.Gate == nil || d.Gate.Passed) }

// Judge sets [Diff.Gate], unless there is no condition. It is an error if the gate would pass on what was not compared.
func (d *Diff) Judge(conditions []Condition) error {
	if len(conditions) == 0 {
		return nil
	}
	if err := d.requirePairs(); err != nil {
		return err
	}
	gate := &Gate{Failures: []Failure{}, kinds: map[string]bool{}}
	for _, c := range conditions {
		if slices.Contains(gate.Conditions, c.text) {
			continue
		}
		failures, err := d.failuresOf(c)
		if err != nil {
			return fmt.Errorf("%s cannot be checked: %w", c.text, err)
		}
		gate.Conditions = append(gate.Conditions, c.text)
		gate.Failures = append(gate.Failures, failures...)
		gate.kinds[c.kind] = gate.kinds[c.kind] || len(failures) > 0
	}
	gate.Passed = len(gate.Failures)+len(d.Unreadable) == 0
	d.Gate = gate
	return nil
}

func (d *Diff) requirePairs() error {
	for side, count := range d.files {
		if count == 0 {
			return fmt.Errorf("nothing to compare: the %s build has no SPIR-V module", sideNames[side])
		}
	}
	if d.Doubt != "" {
		return errors.New(d.Doubt)
	}
	if len(d.Added) == d.files[newSide] {
		return fmt.Errorf("nothing to compare: no file is in both builds; the old one has %s, and the new one %s",
			render.Few(d.Removed, 1), render.Few(d.Added, 1))
	}
	return nil
}

func (d *Diff) failuresOf(c Condition) (failures []Failure, err error) {
	count := func(n int, noun string) {
		if n > 0 {
			failures = append(failures, Failure{Condition: c.text, Message: render.Count(n, noun)})
		}
	}
	switch c.kind {
	case newRequirement:
		count(len(d.Gained)-d.higherLimits(), "new requirement")
	case higherLimit:
		count(d.higherLimits(), "higher limit")
	case layoutChange:
		count(len(d.Layout), "layout change")
	case newHazard:
		count(len(d.Hazards), "new hazard")
		count(len(d.Unanalysed), "unanalysed module")
	case precisionChange:
		count(len(d.Precision), "precision change")
		count(len(d.Unanalysed), "unanalysed module")
	case totalGrowth:
		if before, after := d.Instructions.Old, d.Instructions.New; c.allowed.isExceeded(before, after) {
			message := fmt.Sprintf("instructions grew from %s, more than %s allows", fromTo(maybe.Of(before), maybe.Of(after)), c.text)
			failures = append(failures, Failure{Condition: c.text, Old: maybe.Of(before), New: maybe.Of(after), Message: message})
		}
	case entryGrowth:
		return d.entryFailures(c)
	}
	return failures, nil
}

func (d *Diff) higherLimits() (count int) {
	for _, gained := range d.Gained {
		if gained.Kind == limitKind {
			count++
		}
	}
	return count
}

// entryFailures puts the entry points that cannot be compared first, and then those that grew most.
func (d *Diff) entryFailures(c Condition) (failures []Failure, err error) {
	var indexes []int // one for each compiler
	for i, m := range d.metrics {
		if m.Name == c.metric {
			indexes = append(indexes, i)
		}
	}
	if indexes == nil {
		return nil, errors.New("a build has not been measured; ingest both, and run spvdb measure")
	}
	if len(d.entries)+d.Unchanged+len(d.DebugOnly)+len(d.Unreadable) == 0 {
		return nil, errors.New("no entry point is in both builds")
	}
	var grown []Failure
	for i := range d.entries {
		e := &d.entries[i]
		for _, index := range e.judgedBy(indexes) {
			m := d.metrics[index]
			if err := e.requireMeasuredAlike(m, index, d.isAcrossCompilers()); err != nil {
				return nil, fmt.Errorf("%s: %s: %w", e.path, e.name, err)
			}
			f := Failure{
				Condition: c.text, Path: e.path, Entry: e.name, Stage: e.stage, Metric: c.metric, GPU: d.gpuOf(m),
				Old: e.values[oldSide][index].Int, New: e.values[newSide][index].Int, entry: e,
			}
			change := render.Join(" on ", f.Metric, f.GPU) + " " + fromTo(f.Old, f.New)
			stoppedCompiling := f.Old.Known && e.values[newSide][index].Failure != ""
			before, after, areComparable := e.figures(index)
			switch {
			case areComparable && c.allowed.isExceeded(before, after):
				f.Message = fmt.Sprintf("%s, more than %s allows", change, c.text)
				grown = append(grown, f)
			case !areComparable && !e.sameCode, stoppedCompiling:
				f.Message = fmt.Sprintf("%s cannot be held to %s: %s", change, c.text, e.whyUnknown(m, index))
				failures = append(failures, f)
			}
		}
	}
	slices.SortStableFunc(grown, func(a, b Failure) int {
		return Growth{Old: b.Old.V, New: b.New.V}.compare(Growth{Old: a.Old.V, New: a.New.V})
	})
	return append(failures, grown...), nil
}

// requireMeasuredAlike lets code that is the same go unmeasured, unless it is the compiler that has changed.
func (e *entryPair) requireMeasuredAlike(m metric.Metric, index int, isAcrossCompilers bool) error {
	for side, values := range e.values {
		if m.IsMeasured() && values[index] == (metric.Value{}) && (!e.sameCode || isAcrossCompilers) {
			return fmt.Errorf("it has not been measured in the %s build; run spvdb measure", sideNames[side])
		}
	}
	if was, now := e.values[oldSide][index], e.values[newSide][index]; was.Known && now.Known && was.Basis != now.Basis {
		return fmt.Errorf("it was measured on %s, and now on %s", was.Basis, now.Basis)
	}
	return nil
}

// whyUnknown is for a metric of which a side has no figure.
func (e *entryPair) whyUnknown(m metric.Metric, index int) string {
	side := newSide
	if e.values[newSide][index].Known {
		side = oldSide
	}
	return fmt.Sprintf("in the %s build, %s", sideNames[side], cmp.Or(e.values[side][index].Failure, e.modules[side].WhyUnknown(m)))
}
