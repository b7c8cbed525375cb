package diff

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/render"
)

// Gate returns why a diff must fail a build, or "".
type Gate func(*Diff) string

// ParseGate reads one --fail-on condition.
func ParseGate(text string) (Gate, error) {
	switch text {
	case "new-requirement":
		return func(d *Diff) string { return ifAny(len(d.Gained)-d.higherLimits(), "new requirement") }, nil
	case "higher-limit":
		return func(d *Diff) string { return ifAny(d.higherLimits(), "higher limit") }, nil
	case "layout-change":
		return func(d *Diff) string { return ifAny(len(d.Layout), "layout change") }, nil
	case "new-hazard":
		return func(d *Diff) string {
			return cmp.Or(ifAny(len(d.Hazards), "new hazard"), ifAny(len(d.Unanalysed), "unanalysed module"))
		}, nil
	}
	number, isGrowth := strings.CutPrefix(text, "growth=")
	allowed, err := strconv.ParseFloat(strings.TrimSuffix(number, "%"), 64)
	if !isGrowth || err != nil || allowed < 0 || math.IsNaN(allowed) {
		return nil, fmt.Errorf("--fail-on takes new-requirement, higher-limit, layout-change, new-hazard or growth=N%%, not %q", text)
	}
	return func(d *Diff) string {
		if counts := d.Instructions; float64(100*(counts.New-counts.Old)) > allowed*float64(counts.Old) {
			return fmt.Sprintf("instructions grew by %s, more than %v%%", percent(counts.Old, counts.New), allowed)
		}
		return ""
	}, nil
}

func (d *Diff) higherLimits() (count int) {
	for _, gained := range d.Gained {
		if gained.Kind == limitKind {
			count++
		}
	}
	return count
}

func ifAny(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return render.Count(n, noun)
}

func percent(before, after int64) string {
	return fmt.Sprintf("%+.2f%%", 100*float64(after-before)/float64(max(before, 1)))
}
