package link

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Specialization is a VkSpecializationInfo.
type Specialization struct {
	Data    []byte     `json:",omitempty"`
	Entries []MapEntry `json:",omitempty"`
}

// MapEntry gives one constant some bytes of the data.
type MapEntry struct {
	ID, Offset uint32
	Size       uint64
}

// SpecializationOf lays values out as an application would.
func SpecializationOf(values reflect.Specialization) (s Specialization) {
	for _, id := range slices.Sorted(maps.Keys(values)) {
		s.Entries = append(s.Entries, MapEntry{id, uint32(len(s.Data)), uint64(len(values[id]))})
		s.Data = append(s.Data, values[id]...)
	}
	return s
}

// Values returns the bytes of each entry that lies within the data. The first for an id counts.
func (s Specialization) Values() reflect.Specialization {
	values := reflect.Specialization{}
	for _, e := range slices.Backward(s.Entries) {
		if s.holds(e) {
			values[e.ID] = s.Data[e.Offset:][:e.Size]
		}
	}
	return values
}

// Key is equal for specializations that are the same.
func (s Specialization) Key() string {
	key := binary.AppendUvarint(nil, uint64(len(s.Entries)))
	for _, e := range s.Entries {
		for _, field := range []uint64{uint64(e.ID), uint64(e.Offset), e.Size} {
			key = binary.AppendUvarint(key, field)
		}
	}
	return string(append(key, s.Data...))
}

func (s Specialization) holds(e MapEntry) bool {
	return int64(e.Offset) < int64(len(s.Data)) && e.Size <= uint64(len(s.Data))-uint64(e.Offset)
}

// valuesFor leaves out the values of the wrong size, which the rule reports.
func (s Specialization) valuesFor(constants []specConstant) reflect.Specialization {
	values := s.Values()
	for _, c := range constants {
		if int64(len(values[c.id])) != c.bytes {
			delete(values, c.id)
		}
	}
	return values
}

var specializationRule = &Rule{
	Rule: finding.Rule{
		Name:     "specialization",
		Family:   finding.PipelineRules,
		Severity: finding.Error,
		Summary: "A specialization entry lies outside its data, repeats an id or has the wrong size, " +
			"or the values leave an array or a workgroup empty",
		Help: "Give each constant one entry, of its own size; a Boolean takes four bytes.",
	},
	check: checkSpecializations,
}

func checkSpecializations(c *checker) {
	for _, s := range c.ownStages() {
		if s.Shader != nil && !s.Shader.Found {
			continue
		}
		if s.Shader != nil {
			c.Specialized = append(c.Specialized, s)
		}
		before := len(c.Findings)
		c.checkMapEntries(s)
		if s.Shader == nil || len(c.Findings) > before {
			c.unsettled = append(c.unsettled, s)
			continue
		}
		for _, problem := range s.Shader.emptySizes {
			c.fault(s, "VUID-VkPipelineShaderStageCreateInfo-pSpecializationInfo-06849", "empty size",
				"%v is not valid once specialized: %s", s, problem)
		}
		for _, n := range s.Shader.needs {
			c.Needs = append(c.Needs, StageNeed{s, n})
		}
	}
}

func (c *checker) checkMapEntries(s *Stage) {
	const info = "VUID-VkSpecializationInfo-"
	size := len(s.Specialization.Data)
	given := map[uint32]bool{}
	for _, e := range s.Specialization.Entries {
		fault := func(vuid, format string, args ...any) {
			c.fault(s, vuid, fmt.Sprint("constant ", e.ID), "%v gives constant %d %s", s, e.ID, fmt.Sprintf(format, args...))
		}
		switch {
		case int64(e.Offset) >= int64(size):
			fault(info+"offset-00773", "its value from offset %d of %d bytes of data", e.Offset, size)
		case !s.Specialization.holds(e):
			fault(info+"pMapEntries-00774", "%d bytes from offset %d of %d bytes of data", e.Size, e.Offset, size)
		}
		if given[e.ID] {
			fault(info+"constantID-04911", "a value twice")
		}
		given[e.ID] = true
		if s.Shader == nil {
			continue
		}
		for _, constant := range s.Shader.constants {
			if constant.id == e.ID && uint64(constant.bytes) != e.Size {
				fault("VUID-VkSpecializationMapEntry-constantID-00776",
					"a size of %d, and %s has a size of %d", e.Size, constant.label, constant.bytes)
			}
		}
	}
}
