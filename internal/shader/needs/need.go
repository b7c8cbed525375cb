// Package needs works out what a module asks of any Vulkan device. The answer does not depend on
// the device, so it is stored with the module and an audit need not decode anything.
package needs

import (
	"math"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// Kind is what a need is about. The numbers are stored.
type Kind uint8

// The kinds, and what Subject holds for each.
const (
	SpirvVersion Kind = iota // nothing; Value is the version word
	Capability               // a declared capability
	Extension                // a declared extension
	Undeclared               // a capability that the code needs and the module lacks
	NotAShader               // the Shader capability, which Vulkan requires of every module
	Limit                    // a limit's key
	Feature                  // a feature's key
	Unreflected              // nothing; Reason says what is not known
	Unchecked                // an extension; Reason says which of its rules were not checked
	kindCount
)

// Demand is the part of a need that decides whether a device meets it. Many modules share one,
// so an audit can remember its verdict.
type Demand struct {
	Kind    Kind
	Subject string
	// VUID picks among several rules about one feature or limit. It is empty for the usual one.
	VUID  string
	Value int64
	// Most is the value under the least favourable layout that a driver may choose, if higher.
	Most int64
	// IsDefault marks a value that rests on specialization defaults.
	IsDefault bool
	// Outputs, for a mesh shader's output memory, is what to add to Value once the device's
	// granularity is known: locations and count for vertices, then for primitives.
	Outputs [4]int64
}

// Feature returns the feature that is asked for, or nil when d is of another kind.
func (d Demand) Feature() *vulkan.Feature {
	if d.Kind != Feature {
		return nil
	}
	return vulkan.FeatureByKey(vulkan.Key(d.Subject)).Variant(d.VUID)
}

// Limit returns the limit that is measured, or nil when d is of another kind.
func (d Demand) Limit() *vulkan.Limit {
	if d.Kind != Limit {
		return nil
	}
	return vulkan.LimitByKey(vulkan.Key(d.Subject)).Variant(d.VUID)
}

// Worst returns a limit's value on the least favourable device.
func (d Demand) Worst() int64 {
	if d.Most > 0 {
		return d.Most
	}
	return d.Amount(vulkan.CoarsestGranularity, vulkan.CoarsestGranularity)
}

// Asks returns the loosest value of its limit with which any device meets d, if there is one.
func (d Demand) Asks() (bound int64, possible bool) {
	bound, possible = d.Limit().Loosest(d.Worst())
	if d.Limit().Reserve != "" {
		const most = math.MaxInt64 / 2
		bound = 2 * min(bound, most) // the driver may keep half
	}
	return bound, possible
}

// FitsFloor reports whether d is a limit that every device of this version meets, given its gate.
func (d Demand) FitsFloor(api vulkan.Version) bool {
	if d.Kind != Limit {
		return false
	}
	bound, possible := d.Asks()
	return possible && !d.Limit().Exceeds(bound, d.Limit().Floor(api))
}

// FitsEveryDevice reports whether d is a limit that no device which runs the stage can fail.
func (d Demand) FitsEveryDevice() bool {
	return d.FitsFloor(0) && (d.Limit().Gate == "" || d.Limit().IsUnderGate())
}

// Place is where a need comes from.
type Place struct {
	Position   maybe.Int // of the instruction that causes it
	SourceFile string
	SourceLine int // 0 when it is not known
}

// Need is one thing that a module asks for.
type Need struct {
	Demand
	Entry  string // the entry point, when the need is one's own
	Reason string
	Place
	Remedy Remedy
	// Cause is shared by the needs of one module that one change removes, and names that change.
	Cause string
}

// ownCause is the cause of a need that shares it with no other.
func (d Demand) ownCause() string {
	switch d.Kind {
	case SpirvVersion:
		return targetEnvironment
	case Unreflected:
		return "unreadable"
	case Limit, Feature:
		return vulkan.Key(d.Subject).Name()
	}
	return d.Subject
}

const targetEnvironment = "target environment"
