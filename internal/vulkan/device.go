package vulkan

import (
	"maps"
	"slices"
)

// Facts is what a profile states: 1 or 0 for what is present or denied, and the value of each limit.
type Facts map[Key]int64

// add keeps the better of two statements, so that false never cancels true.
func (f Facts) add(key Key, value int64) {
	if old, stated := f[key]; !stated || isMinimum(key) == (value < old) {
		f[key] = value
	}
}

func (f Facts) mergedWith(other Facts) Facts {
	merged := Facts{}
	maps.Copy(merged, f)
	for key, value := range other {
		merged.add(key, value)
	}
	return merged
}

// Target is a profile or a device report.
type Target struct {
	Name      string
	Published []string // other names of a built-in profile
	API       Version
	// IsReport marks the report of one real device, whose silence means "unknown", not "not promised".
	IsReport bool
	// Choices holds the facts under each of the profile's alternatives. A shader must suit them all.
	Choices []Facts
}

// Device is one choice of a target, with everything that follows from its statements.
type Device struct {
	*Target
	facts Facts
}

// Devices returns a device for each of the target's choices.
func (t *Target) Devices() []Device {
	devices := make([]Device, len(t.Choices))
	for i, stated := range t.Choices {
		devices[i] = Device{t, stated.mergedWith(nil)}
		devices[i].infer()
	}
	return devices
}

// guaranteedProperties are in the specification's chapter on limits, and not in the registry.
var guaranteedProperties = map[Key]Version{
	"subgroupSupportedOperations=VK_SUBGROUP_FEATURE_BASIC_BIT": 1,
	"subgroupSupportedStages=VK_SHADER_STAGE_COMPUTE_BIT":       1,
	"shaderSignedZeroInfNanPreserveFloat16":                     4,
	"shaderSignedZeroInfNanPreserveFloat32":                     4,
}

// infer adds mandatory features. Real devices break those rules, so a stated false stands.
func (d Device) infer() {
	assume := func(key Key) bool {
		_, stated := d.facts[key]
		if !stated {
			d.facts[key] = 1
		}
		return !stated
	}
	for v := range d.API + 1 {
		assume(v.Key())
	}
	for key, from := range guaranteedProperties {
		if d.API >= from && (!d.IsReport || !d.States(key)) {
			assume(key)
		}
	}
	has := func(k Key) ([]Key, bool) { return nil, d.Has(k) }
	for changed := true; changed; {
		changed = false
		for _, m := range mandatoryFeatures {
			if _, holds := solveDepends(m.depends, has); holds && d.Has(m.provider) && assume(memberKey(m.structName, m.member)) {
				changed = true
			}
		}
	}
}

// Has reports whether the fact holds.
func (d Device) Has(key Key) bool { return d.facts[key] != 0 }

// States reports whether the target says anything about the fact.
func (d Device) States(key Key) bool {
	_, stated := d.facts[key.member()]
	_, isVersion := key.Version()
	return stated || isVersion || key.IsExtension()
}

// Meets reports whether the enable is open on this device.
func (d Device) Meets(e Enable) bool { return d.Has(e.Key()) && d.HasAny(e.Requires) }

// HasAny reports whether an enable's list of required versions and extensions is met. The registry
// asks for 1.2 or an extension even for what is core in 1.1, so promotion counts here.
func (d Device) HasAny(required []string) bool {
	return len(required) == 0 || slices.ContainsFunc(required, func(name string) bool { return d.Has(Key(name)) || Key(name).coreAt(d.API) })
}

// Allows reports whether a module may declare this capability or SPIR-V extension.
func (d Device) Allows(name string) bool {
	// The validation layers accept the two core features in place of the extension that they came from.
	return slices.ContainsFunc(Enables(name), d.Meets) ||
		name == "ShaderViewportIndexLayerEXT" && d.Has("shaderOutputLayer") && d.Has("shaderOutputViewportIndex")
}
