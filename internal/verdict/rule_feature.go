package verdict

import (
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/needs"
)

var featureRule = Rule{Rule: finding.Feature, onDevice: checkFeature}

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
