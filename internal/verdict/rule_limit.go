package verdict

import (
	"fmt"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
)

var limitRule = Rule{Rule: finding.Limit, onDevice: checkLimit}

func checkLimit(d device, n needs.Demand) *Problem {
	limit := n.Limit()
	if limit == nil {
		return nil
	}
	bound, stated := d.Bound(limit)
	actual := n.Amount(d.Granularity(vulkan.VertexGranularity), d.Granularity(vulkan.PrimitiveGranularity))
	exceeds := limit.Exceeds(actual, bound)
	mayExceed := n.Most != 0 && limit.Exceeds(n.Most, bound)
	if !d.Checks(limit) || !exceeds && !mayExceed {
		return nil
	}
	p := &Problem{
		Subject: limit.Key.Name(),
		Does:    limit.Measures + ": " + limit.Format(actual),
		Lack:    d.allows(limit, bound, stated),
		VUID:    limit.VUID,
	}
	if !limit.IsFractional { // these two are whole numbers in Vulkan's own unit
		p.Actual, p.Limit = maybe.Of(actual), maybe.Of(bound)
	}
	if !exceeds {
		p.Severity, p.Actual = finding.Warning, maybe.Of(n.Most)
		p.Does += fmt.Sprintf(", and up to %d as a driver may pad it", n.Most)
	}
	if n.IsDefault {
		p.Caveat = "with the default values of its specialization constants"
	}
	if limit.Advisory || limit.IsUnpromised && !stated {
		p.Severity = finding.Warning
	}
	if relief := limit.AfterBind; relief != nil && d.Has(relief.Gate) {
		more, _ := d.Bound(relief)
		if actual <= more {
			p.Severity = finding.Warning
			p.Lack += fmt.Sprintf(", or %d in an update-after-bind layout", more)
		}
	}
	return p
}

func (d device) allows(limit *vulkan.Limit, bound int64, stated bool) string {
	allowed := limit.Describe(bound)
	if _, known := d.Number(limit.Reserve); known {
		allowed += " after its " + limit.Reserve.Name()
	} else if limit.Reserve != "" {
		allowed += ", as " + limit.Reserve.Name() + " is not stated and may be half"
	}
	switch {
	case bound == 0 && limit.Gate != "" && !d.Has(limit.Gate):
		return fmt.Sprintf("%s allows 0, as it lacks %s", d.name, limit.Gate)
	case !stated && d.IsReport:
		return fmt.Sprintf("%s does not state the limit in its report, and Vulkan guarantees %s", d.name, allowed)
	case !stated && limit.IsUnpromised:
		return fmt.Sprintf("%s does not state the limit, and is only sure to allow %s", d.name, allowed)
	}
	return fmt.Sprintf("%s allows %s", d.name, allowed)
}
