// Package vulkan knows what Vulkan targets offer to shaders: the registry's facts, the limits and
// features that an audit checks, and profiles and device reports.
package vulkan

//go:generate go run ../tools/gen/registry -registry $SPVDB_SHARED/khronos/vk.xml
//go:generate go run ../tools/gen/profiles -profiles $SPVDB_SHARED/khronos/profiles
