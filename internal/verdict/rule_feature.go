package verdict

import (
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

// RuleFeature is the rule about needs that no capability reveals.
const RuleFeature = "feature"

var featureRule = Rule{
	Rule: finding.Rule{
		Name:     RuleFeature,
		Family:   finding.DeviceRules,
		Severity: finding.Error,
		Summary:  "The code needs a feature or property that the target lacks",
		Help:     "Rewrite what the finding names, or require the feature of the device.",
	},
	onDevice: checkFeature,
}

func checkFeature(d device, n needs.Demand) *Problem {
	feature := n.Feature()
	if feature == nil || d.Offers(feature) {
		return nil
	}
	p := &Problem{Subject: feature.Key.Name(), Does: feature.When, Lack: "no device allows that", VUID: feature.VUID}
	if !feature.IsForbidden {
		p.Lack = d.lacks(feature.Ways())
	}
	return p
}
