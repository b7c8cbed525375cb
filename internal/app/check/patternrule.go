package check

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/search"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/match"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/verdict"
)

// patternRule is a policy's own rule, of which each match is a finding.
type patternRule struct {
	policy.OwnRule
	search search.Search
}

func (p patternRule) name() string { return p.Name }

func compilePatternRule(own policy.OwnRule) (rule patternRule, err error) {
	rule.OwnRule = own
	rule.search.Direct, rule.search.InLoop = own.Direct, own.InLoop
	if rule.search.Stages, err = reflect.StagesNamed(own.Stages); err != nil {
		return rule, err
	}
	rule.search.Pattern, err = match.Compile(own.Pattern)
	return rule, err
}

func (p patternRule) run(ctx context.Context, db corpus.Corpus, run *verdict.Run) error {
	problem := verdict.Problem{Rule: p.Name, Own: true, Severity: p.Severity, Subject: p.Pattern, Lack: cmp.Or(p.Message, "it breaks the rule "+p.Name)}
	return p.search.Each(ctx, db, func(f search.Found) error {
		if f.Failure != nil && f.ModuleID != 0 { // a file with no module has its finding already
			run.File(f.File).Unreadable("cannot be held to the rule " + p.Name + ": " + f.Failure.Error())
		}
		// As in lint, an identity lasts through edits elsewhere, and one more match is a new one.
		alike := map[string]int{}
		for _, m := range f.Matches {
			identity := strings.TrimSpace(m.Function + " " + strings.Join(strings.Fields(m.SourceText), " "))
			alike[identity]++
			run.File(f.File).Add(problem, finding.Site{Place: m.Place, Identity: identity + " #" + strconv.Itoa(alike[identity])})
		}
		return nil
	})
}
