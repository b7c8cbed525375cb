package coverage

import (
	"cmp"
	"maps"
	"math/big"
	"slices"

	"github.com/spvdb/spvdb/internal/verdict"
)

// Coverage is how far a corpus reaches. A share is from 0 to 1: of the players if there are
// weights, and else of the targets.
type Coverage struct {
	Targets  int       `json:"targets"`
	Passing  int       `json:"passing"`
	Share    float64   `json:"share"`
	Weighted bool      `json:"weighted"`
	Fixes    []Fix     `json:"fixes"`
	Blockers []Blocker `json:"blockers"`
	Failing  []string  `json:"failing"`

	Modules    int `json:"modules"`
	Files      int `json:"files"`
	Waived     int `json:"waived"`
	Skipped    int `json:"skipped"`
	Unreadable int `json:"unreadable"`
}

// Fix is some files to mend. Its figures count all earlier fixes as done.
type Fix struct {
	Paths        []string `json:"paths"` // each within its root, as in a finding
	Subjects     []string `json:"subjects"`
	PassingAfter int      `json:"passing_after"`
	ShareAfter   float64  `json:"share_after"`
	Wins         []string `json:"wins"`
	Files        []string `json:"files"` // the paths with their labels and roots
}

// Blocker is a problem that stops some targets.
type Blocker struct {
	Rule    string `json:"rule"`
	Subject string `json:"subject,omitempty"`
	Targets int    `json:"targets"`
	Files   int    `json:"files"`
}

// Of works out the coverage of a result that holds its findings. What a baseline accepts still does not run.
// weights is as for [Gatherer.Coverage].
func Of(r *verdict.Result, weights []float64) *Coverage {
	g := NewGatherer(r.Targets)
	for _, findings := range [][]verdict.Finding{r.Findings, r.InBaseline} {
		for _, f := range findings {
			g.Add(f)
		}
	}
	return g.Coverage(r, weights)
}

// Coverage concludes an audit whose findings were added. weights has one for each target, or is nil.
func (g *Gatherer) Coverage(r *verdict.Result, weights []float64) *Coverage {
	c := &Coverage{
		Targets:  len(g.targets),
		Weighted: weights != nil,
		Fixes:    []Fix{},
		Blockers: g.ranked(),
		Failing:  []string{},
		Modules:  r.Modules,
		Files:    r.Files,
		Waived:   r.Waived,
		Skipped:  r.Skipped,
	}
	if unreadable := g.blockers[blockerKey{rule: verdict.RuleUnreadable}]; unreadable != nil {
		c.Unreadable = unreadable.files
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(g.targets))
	}
	steps := newPlanner(slices.Collect(maps.Values(g.files)), weights).steps()
	failing := make([]bool, len(g.targets))
	for _, s := range steps {
		for _, target := range s.targets {
			failing[target] = true
		}
	}
	for target, name := range g.targets {
		if failing[target] {
			c.Failing = append(c.Failing, name)
		}
	}
	c.Passing, c.Share = reach(failing, weights)
	for _, s := range steps {
		fix := fixOf(s)
		for _, target := range slices.Sorted(slices.Values(s.targets)) {
			failing[target] = false
			fix.Wins = append(fix.Wins, g.targets[target])
		}
		fix.PassingAfter, fix.ShareAfter = reach(failing, weights)
		c.Fixes = append(c.Fixes, fix)
	}
	return c
}

func reach(failing []bool, weights []float64) (passing int, share float64) {
	var total, reached float64
	for target, weight := range weights {
		total += weight
		if !failing[target] {
			passing++
			reached += weight
		}
	}
	if total == 0 {
		return passing, 0
	}
	return passing, reached / total
}

// fixOf names a step's files, and their problems with the commonest first.
func fixOf(s step) (fix Fix) {
	files := slices.Concat(s.kinds...)
	slices.SortFunc(files, func(a, b *blockedFile) int { return a.Compare(&b.File) })
	counts := map[string]int{}
	for _, file := range files {
		fix.Paths = append(fix.Paths, file.Path)
		fix.Files = append(fix.Files, file.String())
		for _, b := range file.blockers {
			counts[b.name()]++
		}
	}
	fix.Subjects = slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
	return fix
}

func (g *Gatherer) ranked() []Blocker {
	blockers := []Blocker{}
	for _, b := range g.blockers {
		blockers = append(blockers, Blocker{b.rule, b.subject, onesIn(&b.targets), b.files})
	}
	slices.SortFunc(blockers, func(a, b Blocker) int {
		return cmp.Or(
			cmp.Compare(b.Targets, a.Targets),
			cmp.Compare(a.Files, b.Files),
			cmp.Compare(a.Rule, b.Rule),
			cmp.Compare(a.Subject, b.Subject),
		)
	})
	return blockers
}

func onesIn(set *big.Int) (count int) {
	for i := range set.BitLen() {
		count += int(set.Bit(i))
	}
	return count
}

// Reaches reports whether the share is at least this, rounding errors aside.
func (c *Coverage) Reaches(share float64) bool { return c.Share >= share-roundingError }

const roundingError = 1e-12
