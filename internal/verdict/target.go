package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// target holds needs against one profile or device report.
type target struct {
	name    string
	source  *vulkan.Target
	devices []vulkan.Device
}

// check returns why the target cannot meet the need under some one of its choices, or nil.
func (t *target) check(n needs.Need) (worst *Cause) {
	for _, d := range t.devices {
		if c := t.checkDevice(d, n); c != nil && (worst == nil || c.Severity == Error && worst.Severity == Warning) {
			worst = c
			c.Profile, c.Entry = t.name, n.Entry
		}
	}
	return worst
}

const moduleVUID = "VUID-VkShaderModuleCreateInfo-pCode-"

func (t *target) checkDevice(d vulkan.Device, n needs.Need) *Cause {
	c := &Cause{Severity: Error, Subject: n.Subject, Reason: n.Reason}
	switch n.Kind {
	case needs.SpirvVersion:
		ways := vulkan.SpirvEnables(spv.Version(n.Value))
		if slices.ContainsFunc(ways, d.Meets) {
			return nil
		}
		c.Rule, c.Subject, c.VUID = RuleSpirvVersion, spv.Version(n.Value).String(), moduleVUID+"08737"
		c.Remedy = t.remedy(d, ways, "no Vulkan version that spvdb knows takes it")
	case needs.Capability:
		if d.Allows(n.Subject) {
			return nil
		}
		ways, forbidden := vulkan.Enables(n.Subject), "Vulkan does not allow this capability"
		if spv.KindCapability.Lookup(n.Subject) == nil {
			forbidden = "this capability is newer than spvdb's tables, so no target is known to allow it"
		}
		c.Rule, c.Remedy, c.VUID = RuleCapability, t.remedy(d, ways, forbidden), moduleVUID+pick(len(ways) == 0, "08739", "08740")
	case needs.Extension:
		if strings.HasPrefix(n.Subject, "SPV_") && d.Allows(n.Subject) {
			return nil
		}
		ways := vulkan.Enables(n.Subject)
		c.Rule, c.Remedy, c.VUID = RuleExtension, t.remedy(d, ways, "Vulkan does not know this extension"), moduleVUID+pick(len(ways) == 0, "08741", "08742")
	case needs.NotAShader:
		c.Rule, c.Remedy, c.VUID = RuleCapability, "Vulkan requires every module to declare it", moduleVUID+"08738"
	case needs.Feature:
		f := vulkan.FeatureByKey(vulkan.Key(n.Subject))
		if d.Offers(f) {
			return nil
		}
		ways := []vulkan.Enable{{Provider: f.Key}}
		for _, key := range f.AlsoBy {
			ways = append(ways, vulkan.Enable{Provider: key})
		}
		c.Rule, c.Subject, c.VUID, c.Remedy = RuleFeature, f.Key.Name(), f.VUID, t.remedy(d, ways, "")
		if c.Reason = f.When; n.Reason != "" {
			c.Reason += " (" + n.Reason + ")"
		}
	case needs.Limit:
		return t.checkLimit(d, vulkan.LimitByKey(vulkan.Key(n.Subject)), n)
	default:
		return nil
	}
	return c
}

func pick(condition bool, then, otherwise string) string {
	if condition {
		return then
	}
	return otherwise
}

// remedy names what would allow something, and how the target falls short of it.
func (t *target) remedy(d vulkan.Device, ways []vulkan.Enable, forbidden string) string {
	if len(ways) == 0 {
		return forbidden
	}
	var names []string
	stated := true
	for _, e := range ways {
		name := e.Key().String()
		if len(e.Requires) > 0 && (d.Has(e.Key()) || e.Provider != "") {
			name += " with " + vulkan.Key(e.Requires[len(e.Requires)-1]).String()
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
		// A report need not mention the features of an extension that the device lacks.
		stated = stated && (d.States(e.Key()) || !d.HasAny(e.Requires))
	}
	verdict := "does not guarantee"
	if d.IsReport {
		verdict = pick(stated, "does not support", "does not state in its report")
	}
	return fmt.Sprintf("needs %s, which %s %s", strings.Join(names, " or "), t.name, verdict)
}

func (t *target) checkLimit(d vulkan.Device, l *vulkan.Limit, n needs.Need) *Cause {
	bound, stated := d.Bound(l)
	actual := n.Amount(d.Granularity(vulkan.VertexGranularity), d.Granularity(vulkan.PrimitiveGranularity))
	if !d.Checks(l) || !l.Exceeds(actual, bound) && (n.Most == 0 || !l.Exceeds(n.Most, bound)) {
		return nil
	}
	c := &Cause{Rule: RuleLimit, Severity: Error, Subject: l.Key.Name(), VUID: l.VUID, Actual: maybe.Of(actual), Limit: maybe.Of(bound)}
	c.Reason = fmt.Sprintf("%s: %d", l.Measures, actual)
	if !l.Exceeds(actual, bound) {
		c.Severity, c.Actual = Warning, maybe.Of(n.Most)
		c.Reason += fmt.Sprintf(", and up to %d as a driver may pad it", n.Most)
	}
	if n.Reason != "" {
		c.Reason += " (" + n.Reason + ")"
	}
	if n.IsDefault {
		c.Reason += ", with the default values of its specialization constants"
	}
	switch c.Remedy = fmt.Sprintf("%s allows %d", t.name, bound); {
	case bound == 0 && l.Gate != "" && !d.Has(l.Gate):
		c.Remedy += ", as it lacks " + l.Gate.String()
	case !stated && d.IsReport:
		c.Remedy = fmt.Sprintf("%s does not state the limit in its report, and Vulkan guarantees %d", t.name, bound)
	}
	if l.Advisory {
		c.Severity = Warning
	}
	if relief := l.AfterBind; relief != nil && d.Has(relief.Gate) {
		if more, _ := d.Bound(relief); actual <= more {
			c.Severity = Warning
			c.Remedy += fmt.Sprintf(", or %d in an update-after-bind layout", more)
		}
	}
	return c
}
