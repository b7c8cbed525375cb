// Package vk has the Vulkan structures, constants and command signatures that spvdb-gpu uses.
// It loads no library. Enums and masks are plain numbers, and pointers hold only on 64-bit systems.
package vk

//go:generate go run ../../tools/gen/bindings -registry $SPVDB_SHARED/khronos/vk.xml

// FeatureStruct describes a structure that is a header and then one VkBool32 for each member.
type FeatureStruct struct {
	SType   uint32
	Members []string
}
