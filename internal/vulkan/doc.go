// Package vulkan knows what Vulkan targets offer to shaders: the registry's facts, and profiles and
// device reports. Rules define the limits and features to ask about, and a profile is read for those.
package vulkan

//go:generate go run ../tools/gen/registry -registry $SPVDB_SHARED/khronos/vk.xml
//go:generate go run ../tools/gen/profiles -profiles $SPVDB_SHARED/khronos/profiles
