package vulkan

import (
	"slices"
	"strings"
)

// Feature is a rule's demand for a feature or property that no capability reveals.
type Feature struct {
	Key    Key
	VUID   string
	When   string
	AlsoBy []Key // facts that serve as well
	// OnlyWith, if set, is the fact without which a device need not have the feature.
	OnlyWith Key
	// Family names, for the manual, the like features that are listed as one.
	Family string
	// IsPresumed marks a flag that every device sets, so that a target need not state its member.
	IsPresumed bool
	// IsForbidden marks what no device allows.
	IsForbidden bool

	variants []*Feature
}

var featuresByKey = map[Key]*Feature{}

// NewFeature defines a feature. It is for package variables.
// Another rule about the same key becomes a variant of the first.
func NewFeature(key Key, vuid, when string, alsoBy ...Key) *Feature {
	f := &Feature{Key: key, VUID: vuid, When: when, AlsoBy: alsoBy}
	if first := featuresByKey[key]; first != nil {
		first.variants = append(first.variants, f)
	} else {
		featuresByKey[key] = f
	}
	return f
}

// FeatureByKey returns the first feature that was defined with this key, or nil.
func FeatureByKey(key Key) *Feature { return featuresByKey[key] }

// Variant returns the later rule with this VUID about the same key, or nil. For "" it returns f.
func (f *Feature) Variant(vuid string) *Feature {
	if f == nil || vuid == "" {
		return f
	}
	for _, variant := range f.variants {
		if variant.VUID == vuid {
			return variant
		}
	}
	return nil
}

// Ways returns the facts of which any one meets the demand.
func (f *Feature) Ways() (ways []Enable) {
	if f.IsForbidden {
		return nil
	}
	for _, key := range slices.Concat([]Key{f.Key}, f.AlsoBy) {
		ways = append(ways, Enable{Provider: key})
	}
	return ways
}

const (
	// Portability begins the key of a feature that only a device of the portability subset can lack.
	Portability Key = "PortabilitySubsetFeaturesKHR::"
	// Without this extension, a device has everything that its struct can deny.
	portabilityExtension Key = "VK_KHR_portability_subset"
)

// IsPortability reports whether only devices of the portability subset can lack the feature.
func (f *Feature) IsPortability() bool { return strings.HasPrefix(string(f.Key), string(Portability)) }

// Offers reports whether the device has the feature.
func (d Device) Offers(f *Feature) bool {
	switch {
	case f.IsPortability() && !d.Has(portabilityExtension):
		return true
	case f.OnlyWith != "" && !d.Has(f.OnlyWith):
		return true
	case f.IsPresumed && !d.States(f.Key):
		return true
	}
	return d.Has(f.Key) || slices.ContainsFunc(f.AlsoBy, d.Has)
}

// FindMember returns the key of the first member of a device struct that has this name.
func FindMember(name string) (Key, bool) {
	for _, s := range deviceStructs {
		if slices.Contains(s.members, name) {
			return memberKey(s.name, name), true
		}
	}
	return "", false
}
