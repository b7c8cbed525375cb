//go:build linux && (amd64 || arm64)

package main

import (
	"slices"
	"structs"
	"unsafe"

	"github.com/spvdb/spvdb/internal/gpu/vk"
	"github.com/spvdb/spvdb/internal/vulkan"
)

// pipelineNeeds is what pipelines ask for beside what their capabilities do. Robustness is not
// among it, as it adds code to every access.
var pipelineNeeds = []vulkan.Key{
	"PipelineExecutablePropertiesFeaturesKHR::pipelineExecutableInfo",
	"MeshShaderFeaturesEXT::meshShader", "MeshShaderFeaturesEXT::taskShader", "MeshShaderFeaturesEXT::multiviewMeshShader",
	"AccelerationStructureFeaturesKHR::accelerationStructure", "MutableDescriptorTypeFeaturesEXT::mutableDescriptorType",
	"VK_KHR_push_descriptor", "pushDescriptor", "inlineUniformBlock", "subgroupSizeControl", "computeFullSubgroups", "maintenance4",
	"independentBlend", "dualSrcBlend", "multiviewGeometryShader", "multiviewTessellationShader",
	"fragmentStoresAndAtomics", "vertexPipelineStoresAndAtomics", "scalarBlockLayout", "uniformBufferStandardLayout",
	"shaderSubgroupExtendedTypes", "shaderZeroInitializeWorkgroupMemory",
}

// featureStruct has room for the largest structure of features.
type featureStruct struct {
	_       structs.HostLayout
	sType   uint32
	next    *featureStruct
	members [64]uint32
}

// featureChain holds structures by name, each linked to from the core one.
type featureChain map[string]*featureStruct

func (c featureChain) head() *vk.PhysicalDeviceFeatures2 {
	return (*vk.PhysicalDeviceFeatures2)(unsafe.Pointer(c.get(vk.CoreFeatures)))
}

func (c featureChain) get(name string) *featureStruct {
	if c[name] == nil {
		c[name] = &featureStruct{sType: vk.FeatureStructs[name].SType}
		if name != vk.CoreFeatures {
			head := c.get(vk.CoreFeatures)
			c[name].next, head.next = head.next, c[name]
		}
	}
	return c[name]
}

func (c featureChain) member(place vulkan.Place) *uint32 {
	return &c.get(place.Struct).members[slices.Index(vk.FeatureStructs[place.Struct].Members, place.Member)]
}

// chooseFeatures turns on whatever the device has that some shader or pipeline can need.
func (g *gpu) chooseFeatures() {
	wanted := slices.Clone(pipelineNeeds)
	for _, e := range vulkan.AllEnables() {
		wanted = append(wanted, e.Key())
		for _, name := range e.Requires {
			wanted = append(wanted, vulkan.Key(name))
		}
	}
	g.enabled, g.features = vulkan.Facts{}, featureChain{}
	places, present := map[vulkan.Key]vulkan.Place{}, featureChain{}
	for _, key := range wanted {
		if key.IsExtension() {
			needed, _ := vulkan.ExtensionWithDependencies(g.version, key)
			g.enableExtensions(needed)
			continue
		}
		place, found := vulkan.Locate(g.version, key)
		if found && vk.FeatureStructs[place.Struct].Members != nil && g.enableExtensions(place.Extensions) {
			places[key] = place
			present.get(place.Struct)
		}
	}
	g.GetPhysicalDeviceFeatures2(g.physical, present.head())
	for key, place := range places {
		has := *present.member(place)
		*g.features.member(place), g.enabled[key] = has, int64(has)
	}
}

// enableExtensions enables all of these or, if the device lacks one, none.
func (g *gpu) enableExtensions(keys []vulkan.Key) bool {
	const superseded = "VK_EXT_buffer_device_address" // which may not be enabled beside the core feature
	if slices.ContainsFunc(keys, func(key vulkan.Key) bool { return !g.offered[key] || key == superseded }) {
		return false
	}
	for _, key := range keys {
		g.enabled[key] = 1
	}
	return true
}
