package needs

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/vulkan"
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
	how    string // may hold the placeholders below
}

// File stands for the module's path in the command of a [Strip] remedy.
const File = "FILE"

// These stand for the versions that suit the target.
const (
	vulkanVersion = "{vulkan}"
	spirvVersion  = "{spirv}"
)

// Advice returns the shell command of a strip, the option of a recompile for a target of this
// version, or a hint for a rewrite, which may be empty.
func (r Remedy) Advice(api vulkan.Version) string {
	if r.Action != Recompile {
		return r.how
	}
	api = min(api, vulkan.Latest)
	spirv := strings.ReplaceAll(fmt.Sprint(vulkan.HighestSpirv(api)), ".", "_")
	return strings.NewReplacer(vulkanVersion, api.String(), spirvVersion, spirv).Replace(r.how)
}
