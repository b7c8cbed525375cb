//go:build linux && (amd64 || arm64)

package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/spvdb/spvdb/internal/gpu/vk"
	"github.com/spvdb/spvdb/internal/gpu/wire"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

const (
	statisticsExtension = "VK_KHR_pipeline_executable_properties"
	oldestAPI           = vulkan.Version(2)
)

// gpu is a physical device. Its logical device is slow to make, and waits for the first pipeline.
type gpu struct {
	*api
	physical   uintptr
	properties vk.PhysicalDeviceProperties
	version    vulkan.Version
	offered    map[vulkan.Key]bool // extensions

	enabled  vulkan.Facts
	features featureChain
	device   uintptr
}

// findGPU returns the first device that gives statistics, and a discrete one if there is any.
func findGPU() (*gpu, error) {
	a, err := openAPI()
	if err != nil {
		return nil, err
	}
	handles, err := enumerate(0, func(n *uint32, items *uintptr) vk.Result { return a.EnumeratePhysicalDevices(a.instance, n, items) })
	if len(handles) == 0 {
		return nil, errors.Join(errors.New("no Vulkan driver finds a device"), err)
	}
	var chosen *gpu
	var unfit []string
	for _, handle := range handles {
		g, err := a.inspect(handle)
		switch {
		case err != nil:
			unfit = append(unfit, fmt.Sprintf("%s %v", g.name(), err))
		case chosen == nil || g.isDiscrete() && !chosen.isDiscrete():
			chosen = g
		}
	}
	if chosen == nil {
		return nil, fmt.Errorf("no device gives a compiler's figures: %s", strings.Join(unfit, "; "))
	}
	chosen.chooseFeatures()
	return chosen, nil
}

func (g *gpu) name() string { return goString(g.properties.DeviceName[:]) }

func (g *gpu) isDiscrete() bool { return g.properties.DeviceType == vk.PhysicalDeviceTypeDiscreteGpu }

func (a *api) inspect(physical uintptr) (*gpu, error) {
	g := &gpu{api: a, physical: physical, offered: map[vulkan.Key]bool{}}
	a.GetPhysicalDeviceProperties(physical, &g.properties)
	g.version = vulkan.Version(min(minorVersion(g.properties.ApiVersion), minorVersion(newestAPI)))
	extensions, err := enumerate(vk.ExtensionProperties{}, func(n *uint32, items *vk.ExtensionProperties) vk.Result {
		return a.EnumerateDeviceExtensionProperties(physical, nil, n, items)
	})
	for _, e := range extensions {
		g.offered[vulkan.Key(goString(e.ExtensionName[:]))] = true
	}
	switch {
	case err != nil:
		return g, fmt.Errorf("lists no extensions: %w", err)
	case !g.offered[statisticsExtension]:
		return g, errors.New("lacks " + statisticsExtension)
	case g.version < oldestAPI:
		return g, fmt.Errorf("lacks Vulkan %v", oldestAPI)
	}
	return g, nil
}

func (g *gpu) describe() wire.Device {
	driver := vk.PhysicalDeviceDriverProperties{}.Typed()
	g.GetPhysicalDeviceProperties2(g.physical, vk.PhysicalDeviceProperties2{PNext: unsafe.Pointer(driver)}.Typed())
	limits := g.properties.Limits
	return wire.Device{
		Protocol:     wire.Protocol,
		Name:         g.name(),
		Driver:       goString(driver.DriverName[:]) + " " + goString(driver.DriverInfo[:]),
		Build:        fmt.Sprintf("%x", g.properties.PipelineCacheUUID),
		Capabilities: g.capabilities(),
		Limits: wire.Limits{
			Sets: limits.MaxBoundDescriptorSets, PushConstantBytes: limits.MaxPushConstantsSize,
			Attributes: limits.MaxVertexInputAttributes, VertexBindings: limits.MaxVertexInputBindings,
			ColorAttachments: limits.MaxColorAttachments,
		},
	}
}

// capabilities lists those that the device allows. One that rests on a property is left to the driver to refuse.
func (g *gpu) capabilities() (allowed []uint32) {
	facts := maps.Clone(g.enabled)
	for _, e := range vulkan.AllEnables() {
		if strings.Contains(e.Struct, "Properties") {
			facts[e.Key()] = 1
		}
	}
	device := (&vulkan.Target{API: g.version, IsReport: true, Choices: []vulkan.Facts{facts}}).Devices()[0]
	for _, e := range vulkan.AllEnables() {
		if capability := spv.KindCapability.Lookup(e.Name); capability != nil && device.Allows(e.Name) {
			allowed = append(allowed, capability.Value)
		}
	}
	if g.hidesMeshShaders() {
		allowed = append(allowed, uint32(spv.CapabilityMeshShadingEXT))
	}
	return allowed
}

// hidesMeshShaders reports a stand-in for a chip that has them. RADV offers them only where a kernel can
// schedule them, and yet compiles them. They came with the generation that brought ray tracing.
func (g *gpu) hidesMeshShaders() bool {
	const mesa22_3 = 22<<22 | 3<<12
	return os.Getenv("RADV_FORCE_FAMILY") != "" && g.properties.DriverVersion >= mesa22_3 &&
		g.offered["VK_KHR_ray_query"] && !g.offered["VK_EXT_mesh_shader"]
}

func (g *gpu) openDevice() error {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(g.enabled)) {
		if key.IsExtension() {
			names = append(names, string(key))
		}
	}
	extensions := cStrings(names)
	info := vk.DeviceCreateInfo{
		PNext:                 unsafe.Pointer(g.features.head()),
		QueueCreateInfoCount:  1,
		PQueueCreateInfos:     vk.DeviceQueueCreateInfo{QueueCount: 1, PQueuePriorities: new(float32(1))}.Typed(),
		EnabledExtensionCount: count(extensions), PpEnabledExtensionNames: first(extensions),
	}
	return check(g.CreateDevice(g.physical, info.Typed(), nil, &g.device))
}
