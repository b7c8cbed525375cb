package vulkan

import (
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/spvdb/spvdb/spvparse"
)

// Version is the minor number of a Vulkan 1.x version.
type Version int

func (v Version) String() string { return fmt.Sprintf("1.%d", int(v)) }

const versionPrefix = "VK_VERSION_1_"

// Key returns the fact that holds from this version on.
func (v Version) Key() Key { return Key(versionPrefix + strconv.Itoa(int(v))) }

// Key names one fact about a device, however a profile spells it:
//
//	VK_VERSION_1_2, VK_KHR_spirv_1_4                     a version or an extension
//	shaderInt8                                           a member of any core struct
//	MeshShaderFeaturesEXT::meshShader                    a member of an extension's struct
//	maxComputeWorkGroupSize[2]                           an element of a member
//	subgroupSupportedStages=VK_SHADER_STAGE_VERTEX_BIT   a flag or enum value of a member
//
// Core structs share one namespace because a promoted struct holds the same bits as its
// Vulkan1x twin. Extension structs cannot: meshShader differs between NV and EXT.
type Key string

const structPrefix = "VkPhysicalDevice"

var aliasTargets = sync.OnceValue(func() map[string]string {
	targets := map[string]string{}
	for _, pair := range aliases {
		targets[pair[0]] = pair[1]
	}
	return targets
})

func canonical(name string) string {
	if target, ok := aliasTargets()[name]; ok {
		return target
	}
	return name
}

func memberKey(structName, member string) Key {
	name := strings.TrimSuffix(strings.TrimPrefix(canonical(structName), structPrefix), "2")
	switch {
	case name == "SubgroupProperties" && !strings.HasPrefix(member, "subgroup") && member != "":
		return Key("subgroup" + strings.ToUpper(member[:1]) + member[1:]) // as Vulkan11Properties names them
	case strings.HasSuffix(name, "Features") || strings.HasSuffix(name, "Properties") || name == "Limits":
		return Key(member)
	}
	return Key(name + "::" + member)
}

// WithFlag returns the key of one flag or enum value of the member k.
func (k Key) WithFlag(flag string) Key { return k + "=" + Key(canonical(flag)) }

// Flag returns the flag or enum value that k names, or "".
func (k Key) Flag() string {
	_, flag, _ := strings.Cut(string(k), "=")
	return flag
}

// WithIndex returns the key of one element of k's member.
func (k Key) WithIndex(i int) Key { return k.member() + "[" + Key(strconv.Itoa(i)) + "]" }

// Index returns the element that k names, if it names one.
func (k Key) Index() (int, bool) {
	_, index, _ := strings.Cut(strings.TrimSuffix(string(k), "]"), "[")
	i, err := strconv.Atoi(index)
	return i, err == nil
}

// member returns k without its flag or index.
func (k Key) member() Key {
	if i := strings.IndexAny(string(k), "=["); i >= 0 {
		return k[:i]
	}
	return k
}

// Name returns Vulkan's name for the member, extension or version.
func (k Key) Name() string {
	name := string(k.member())
	return name[strings.LastIndexByte(name, ':')+1:]
}

// Version returns the version that k names, if it names one.
func (k Key) Version() (Version, bool) {
	minor, ok := strings.CutPrefix(string(k), versionPrefix)
	n, err := strconv.Atoi(minor)
	return Version(n), ok && err == nil
}

// IsExtension reports whether k names an extension.
func (k Key) IsExtension() bool {
	return strings.HasPrefix(string(k), "VK_") && !strings.HasPrefix(string(k), versionPrefix)
}

// String describes the fact for a person.
func (k Key) String() string {
	if v, ok := k.Version(); ok {
		return "Vulkan " + v.String()
	}
	if k.Flag() != "" {
		return k.Flag() + " in " + k.Name()
	}
	return string(k[strings.LastIndexByte(string(k), ':')+1:])
}

// SpirvEnables returns the ways in which a device can accept this SPIR-V version.
func SpirvEnables(v spvparse.Version) []Enable {
	from := func(api Version) Enable { return Enable{Provider: api.Key()} }
	switch minor := v >> 8 & 0xff; {
	case v>>16 != 1 || minor > 6:
		return nil
	case minor == 6:
		return []Enable{from(3)}
	case minor == 5:
		return []Enable{from(2)}
	case minor == 4:
		return []Enable{from(2), {Provider: "VK_KHR_spirv_1_4", Requires: []string{string(Version(1).Key())}}}
	case minor > 0:
		return []Enable{from(1)}
	}
	return []Enable{from(0)}
}
