package vulkan

import (
	"strconv"
	"sync"
)

//go:generate go run ../tools/gen/formats -registry $SPVDB_SHARED/khronos/vk.xml

// Format is a VkFormat.
type Format uint32

// FormatSpec describes a format that holds one texel or vertex at a time.
type FormatSpec struct {
	Name       string // without VK_FORMAT_
	Numeric    string // such as UNORM or SINT
	Components int
	Bytes      int
	Is64Bit    bool
}

// Spec describes the format, unless it is compressed, planar or newer than the tables.
func (f Format) Spec() (FormatSpec, bool) {
	spec, known := formats[f]
	return spec, known
}

// String returns the format's name, or else its number.
func (f Format) String() string {
	if spec, known := f.Spec(); known {
		return spec.Name
	}
	return strconv.FormatUint(uint64(f), 10)
}

var formatsByName = sync.OnceValue(func() map[string]Format {
	byName := map[string]Format{}
	for format, spec := range formats {
		byName[spec.Name] = format
	}
	return byName
})

// FormatNamed returns the format that [Format.String] calls so.
func FormatNamed(name string) (Format, bool) {
	format, known := formatsByName()[name]
	return format, known
}
