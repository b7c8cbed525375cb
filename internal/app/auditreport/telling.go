package auditreport

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// mostResults is what GitHub shows of one run. Of more, it makes its own choice.
const mostResults = 5000

// mostTelling returns the indexes of as many findings as may be written: errors first, and of those
// the first of each problem before the second of any, so that a common problem does not crowd out a rare one.
func mostTelling(findings []verdict.LineFinding) []int32 {
	type problem struct{ rule, subject, profile string }
	counts := map[problem]int32{}
	turns := make([]int32, len(findings))
	order := make([]int32, len(findings))
	for i, f := range findings {
		key := problem{f.Rule, f.Subject, f.Profile}
		order[i], turns[i] = int32(i), counts[key]
		counts[key]++
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(findings[a].Severity, findings[b].Severity), cmp.Compare(turns[a], turns[b]), cmp.Compare(a, b))
	})
	return order[:min(len(order), mostResults)]
}

// mostTellingInOrder returns the findings that [mostTelling] picks, in the order that they had.
func mostTellingInOrder(findings []verdict.LineFinding) []verdict.LineFinding {
	order := mostTelling(findings)
	slices.Sort(order)
	return pick(findings, order)
}

func pick(findings []verdict.LineFinding, indexes []int32) []verdict.LineFinding {
	picked := make([]verdict.LineFinding, len(indexes))
	for i, index := range indexes {
		picked[i] = findings[index]
	}
	return picked
}

// omissionNote starts with who sets the limit.
func omissionNote(limiter string, all, kept []verdict.LineFinding) string {
	omitted := map[finding.Severity]int{}
	for _, f := range all {
		omitted[f.Severity]++
	}
	for _, f := range kept {
		omitted[f.Severity]--
	}
	errors, warnings := render.Count(omitted[finding.Error], "error"), render.Count(omitted[finding.Warning], "warning")
	return fmt.Sprintf("%s %s, so %s and %s are left out; --format json has them all",
		limiter, render.Count(mostResults, "result"), errors, warnings)
}
