package vulkan

import (
	"math/bits"
	"strings"
)

// The beginnings of VUIDs.
const (
	RuntimeVUID = "VUID-RuntimeSpirv-"
	ModuleVUID  = "VUID-VkShaderModuleCreateInfo-pCode-"
	LayoutVUID  = "VUID-VkPipelineLayoutCreateInfo-"
	StageVUID   = "VUID-VkPipelineShaderStageCreateInfo-"
)

// Relation is how a measured value must stand to a device's number.
type Relation uint8

// The relations.
const (
	Within     Relation = iota // at most a maximum, or at least a minimum
	FromOneTo                  // at least 1, and at most the number
	MultipleOf                 // a multiple of the number, which is a power of two
	DoublingOf                 // the number times a power of two
)

// Describe says which values suit a device's number.
func (l *Limit) Describe(bound int64) string {
	prefixes := map[Relation]string{FromOneTo: "1 to ", MultipleOf: "multiples of ", DoublingOf: "a power of two times "}
	return prefixes[l.Relation] + l.Format(bound)
}

// Limit is a rule's demand that something measured suits one of a device's numbers.
type Limit struct {
	Key      Key
	VUID     string // empty when the specification has none
	Measures string
	Relation Relation
	// Advisory marks a limit that a correct application can stay within despite the shader.
	Advisory bool
	// IsUnpromised marks a limit whose floor is far below any real device's. Being past it is only
	// a warning, on a target that does not state it.
	IsUnpromised bool
	// IsFractional marks a limit that Vulkan gives as a float. Its numbers are in [Millionths].
	IsFractional bool
	// Gate is the feature without which the limit is 0.
	Gate Key
	// AfterBind is the limit that applies in its place to update-after-bind layouts.
	AfterBind *Limit
	// Reserve is the property that says how much of the limit the driver keeps for itself. Where a
	// target does not state it, that is half.
	Reserve Key

	floors     [3]int64 // what Vulkan 1.0, 1.1 to 1.3, and 1.4 guarantee
	stageGated bool     // without the gate the whole stage fails, so this limit adds nothing
	atItsWord  bool     // a profile that states less than the floor means it
	applies    func(Device) bool
	floorOn    func(Device) int64
	loosened   func(d Device, bound int64) int64
	otherFacts []Key // that the bound depends on
	variants   []*Limit
}

func (l *Limit) consult(facts ...Key) { l.otherFacts = append(l.otherFacts, facts...) }

var limitsByKey = map[Key]*Limit{}

// NewLimit defines a limit. It is for package variables.
// It takes the floor of the specification's Required Limits table, and then that of Vulkan 1.4 if
// it is higher. Another rule about the same key becomes a variant of the first.
func NewLimit(key Key, vuid, measures string, floors ...int64) *Limit {
	l := &Limit{Key: key, VUID: vuid, Measures: measures}
	l.floors = [3]int64{floors[0], floors[0], floors[len(floors)-1]}
	if first := limitsByKey[key]; first != nil {
		first.variants = append(first.variants, l)
	} else {
		limitsByKey[key] = l
	}
	return l
}

// LimitByKey returns the first limit that was defined with this key, or nil.
func LimitByKey(key Key) *Limit { return limitsByKey[key] }

// Variant returns the later rule with this VUID about the same key, or nil. For "" it returns l.
func (l *Limit) Variant(vuid string) *Limit {
	if l == nil || vuid == "" {
		return l
	}
	for _, variant := range l.variants {
		if variant.VUID == vuid {
			return variant
		}
	}
	return nil
}

// Warning sets Advisory.
func (l *Limit) Warning() *Limit {
	l.Advisory = true
	return l
}

// With sets the gate.
func (l *Limit) With(gate Key) *Limit {
	l.Gate = gate
	l.consult(gate)
	return l
}

// Under sets a gate that the shader needs anyway. On a device without it, the limit is not checked.
func (l *Limit) Under(gate Key) *Limit {
	l.stageGated = true
	return l.With(gate)
}

// IsUnderGate reports whether the gate was set by [Limit.Under].
func (l *Limit) IsUnderGate() bool { return l.stageGated }

// OrAfterBind sets the limit of update-after-bind layouts.
func (l *Limit) OrAfterBind(key, gate Key, floor int64) *Limit {
	l.AfterBind = &Limit{Key: key, Gate: gate, floors: [3]int64{floor, floor, floor}}
	l.consult(key, gate)
	return l
}

// Less sets Reserve.
func (l *Limit) Less(reserve Key) *Limit {
	l.Reserve = reserve
	l.consult(reserve)
	return l
}

// As sets the relation.
func (l *Limit) As(relation Relation) *Limit {
	l.Relation = relation
	return l
}

// AsStated uses the floor only for a target that does not state the limit.
func (l *Limit) AsStated() *Limit {
	l.atItsWord = true
	return l
}

// Unpromised sets IsUnpromised.
func (l *Limit) Unpromised() *Limit {
	l.IsUnpromised = true
	return l.AsStated()
}

// Only checks the limit on just the devices that applies picks by these facts.
func (l *Limit) Only(applies func(Device) bool, facts ...Key) *Limit {
	l.applies = applies
	l.consult(facts...)
	return l
}

// FloorBy sets a floor that depends on the device's other limits.
func (l *Limit) FloorBy(floor func(Device) int64) *Limit {
	l.floorOn = floor
	return l
}

// LoosenedBy lets an application choose a better bound than the stated one, by these facts.
func (l *Limit) LoosenedBy(loosened func(d Device, bound int64) int64, facts ...Key) *Limit {
	l.loosened = loosened
	l.consult(facts...)
	return l
}

// isMinimum reports whether a lower value of the fact is the better one.
func isMinimum(k Key) bool {
	name := k.Name()
	return strings.HasPrefix(name, "min") ||
		strings.HasSuffix(name, "Alignment") || strings.HasSuffix(name, "ReservedSharedMemory")
}

// IsMinimum reports whether values must stay above the limit, not below.
func (l *Limit) IsMinimum() bool { return l.Relation == Within && isMinimum(l.Key) }

// Exceeds reports whether value does not suit bound.
func (l *Limit) Exceeds(value, bound int64) bool {
	switch {
	case l.Relation == MultipleOf:
		return bound > 0 && value%bound != 0
	case l.Relation == DoublingOf:
		return bound > 0 && (value%bound != 0 || bits.OnesCount64(uint64(value/bound)) != 1)
	case l.Relation == FromOneTo && value < 1:
		return true
	case l.IsMinimum():
		return value < bound
	}
	return value > bound
}

// Loosest returns the worst bound that value suits, if it suits any.
func (l *Limit) Loosest(value int64) (bound int64, possible bool) {
	bound = value
	if l.Relation == MultipleOf || l.Relation == DoublingOf {
		const coarsest = 1 << 62
		bound = 1 << bits.TrailingZeros64(uint64(value|coarsest))
	}
	return bound, !l.Exceeds(value, bound)
}

// Harder reports whether value suits fewer devices than other does.
func (l *Limit) Harder(value, other int64) bool {
	bound, possible := l.Loosest(other)
	return possible && l.Exceeds(value, bound)
}

// Floor returns what every device of this version guarantees, given the gate and before any reserve.
func (l *Limit) Floor(api Version) int64 {
	switch {
	case api == 0:
		return l.floors[0]
	case api < 4:
		return l.floors[1]
	}
	return l.floors[2]
}
