package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Check runs these rules. Hazards are in order of entry point, then of position. A rule that fails
// does not stop the others: their hazards come with an [IncompleteError].
func Check(m *reflect.Module, analyses Analyses, rules []*Rule) ([]Hazard, error) {
	places, err := analyses.Source()
	if err != nil {
		return nil, err
	}
	p := &pass{Module: m, analyses: analyses, places: places}
	var failures IncompleteError
	for _, rule := range rules {
		if err := p.run(rule); err != nil {
			failures = append(failures, Failure{rule, err})
		}
	}
	hazards := p.settle(p.hazards)
	if failures != nil {
		return hazards, failures
	}
	return hazards, nil
}

func (p *pass) run(rule *Rule) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("lint failed on this module, which is a fault in spvdb: %v", cause)
		}
	}()
	p.rule = rule
	return rule.check(p)
}

// Failure is why one rule could not be run to its end.
type Failure struct {
	Rule *Rule
	Err  error
}

// IncompleteError lists the rules that a module was not fully checked for.
type IncompleteError []Failure

// Error gives each cause once, as rules share analyses.
func (e IncompleteError) Error() string {
	var causes, rules []string
	for _, failure := range e {
		rules = append(rules, failure.Rule.Name)
		if cause := failure.Err.Error(); !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	return strings.Join(causes, "; ") + "; not checked for " + strings.Join(rules, ", ")
}

// Unwrap returns the causes.
func (e IncompleteError) Unwrap() (causes []error) {
	for _, failure := range e {
		causes = append(causes, failure.Err)
	}
	return causes
}
