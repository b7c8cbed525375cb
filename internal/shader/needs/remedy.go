package needs

import (
	"strings"

	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Action is the kind of work that removes a need. A lower one is cheaper. The numbers are stored.
type Action uint8

// The actions.
const (
	Strip     Action = 1 // it is declared and unused, and a tool removes it
	Recompile Action = 2 // a compiler option brings it
	Rewrite   Action = 3 // the source has to change
)

func (a Action) String() string {
	switch a {
	case Strip:
		return "strip"
	case Recompile:
		return "recompile"
	}
	return "rewrite"
}

// Remedy is how to remove a need.
type Remedy struct {
	Action Action
	how    string // the advice, or a key of targetOptions
}

// File stands for the module's path in the command of a [Strip] remedy.
const File = "FILE"

// The numbers of some compilers in the registry of generators.
const (
	glslang spv.Generator = 8
	shaderc spv.Generator = 13
	dxc     spv.Generator = 14
	slang   spv.Generator = 40
)

func isGlslang(g spv.Generator) bool { return g == glslang || g == shaderc }

var compilerNames = map[spv.Generator]string{glslang: "glslang", shaderc: "glslc", dxc: "dxc", slang: "slangc"}

// targetOptions says how each compiler is told its target. Every module has this remedy, so only
// the compiler's name is stored.
var targetOptions = map[string]string{
	"glslang": "glslang --target-env vulkan{vulkan}",
	"glslc":   "glslc --target-env=vulkan{vulkan}",
	"dxc":     "dxc -fspv-target-env=vulkan{vulkan}",
	"slangc":  "slangc -profile spirv_{spirv}",
	"":        "compile for Vulkan {vulkan}",
}

// retarget is the remedy for what comes of the target environment.
func retarget(compiler spv.Generator) Remedy { return Remedy{Recompile, compilerNames[compiler]} }

// relayout is the remedy for a block whose offsets the target does not take.
func relayout(compiler spv.Generator, class spv.StorageClass) Remedy {
	const moves = ", which moves members: change the application's structs to match"
	isBound := class != spv.StorageClassPhysicalStorageBuffer && class != spv.StorageClassWorkgroup
	switch {
	case isGlslang(compiler):
		return Remedy{Rewrite, "use std140 for uniform blocks and std430 for others" + moves}
	case isBound && (compiler == dxc || compiler == slang):
		return Remedy{Recompile, compilerNames[compiler] + " -fvk-use-gl-layout" + moves}
	}
	return plainRewrite
}

// Advice returns the shell command of a strip, the option of a recompile for a target of this
// version, or a hint for a rewrite, which may be empty.
func (r Remedy) Advice(api vulkan.Version) string {
	option, isTarget := targetOptions[r.how]
	if r.Action != Recompile || !isTarget {
		return r.how
	}
	api = min(api, vulkan.Latest)
	spirv := strings.ReplaceAll(vulkan.HighestSpirv(api).String(), ".", "_")
	option = strings.ReplaceAll(option, "{vulkan}", api.String())
	return strings.ReplaceAll(option, "{spirv}", spirv)
}
