package vulkan

// Checks reports whether the limit applies to this device.
func (d Device) Checks(l *Limit) bool {
	if l.stageGated && !d.Has(l.Gate) {
		return false
	}
	return l.applies == nil || l.applies(d)
}

// Number returns the value that the target states for a fact.
func (d Device) Number(key Key) (value int64, stated bool) {
	value, stated = d.facts[key]
	return value, stated
}

// Bound returns the limit's value, and whether the target states it. A real device is taken at its
// word. A profile gets at least its version's floor, since it may inherit less from an older parent.
func (d Device) Bound(l *Limit) (bound int64, stated bool) {
	bound, stated = d.Number(l.Key)
	floor := d.floor(l)
	if !stated || !d.IsReport && !l.atItsWord && l.Exceeds(floor, bound) {
		bound = floor
	}
	if l.loosened != nil {
		bound = l.loosened(d, bound)
	}
	if l.Reserve == "" {
		return bound, stated
	}
	reserved, known := d.Number(l.Reserve)
	if !known {
		reserved = bound / 2
	}
	return bound - reserved, stated
}

func (d Device) floor(l *Limit) int64 {
	switch {
	case l.Gate != "" && !d.Has(l.Gate):
		return 0
	case l.floorOn != nil:
		return l.floorOn(d)
	}
	return l.Floor(d.API)
}

// Mesh outputs are allocated in multiples of these, which are at most [CoarsestGranularity].
const (
	VertexGranularity    Key = "MeshShaderPropertiesEXT::meshOutputPerVertexGranularity"
	PrimitiveGranularity Key = "MeshShaderPropertiesEXT::meshOutputPerPrimitiveGranularity"
	CoarsestGranularity      = 32
)

// Granularity returns the step in which the device allocates mesh outputs.
func (d Device) Granularity(key Key) int64 {
	if step := d.facts[key]; step > 0 {
		return step
	}
	return CoarsestGranularity
}
