package verdict

import (
	"cmp"
	"encoding/binary"
	"os"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/spvparse"
)

// Action returns the kind of work that removes the finding: strip, recompile, rewrite, or "" if none is known.
func (f Finding) Action() string {
	if f.Remedy.Action == 0 {
		return ""
	}
	return f.Remedy.Action.String()
}

// Fix says how to remove the finding: a command to run, a compiler option, or advice. path is
// the module's file as a shell would reach it, or "" if there is none.
func (f Finding) Fix(path string) string {
	advice := cmp.Or(f.Advice, f.Remedy.Advice(f.targetAPI()))
	if f.Remedy.Action != needs.Strip || path == "" {
		return advice
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return strings.ReplaceAll(advice, needs.File, shellquote.Join(path))
}

// CompareTargets orders findings by the Vulkan version of their targets. A fix for the oldest suits the others too.
func CompareTargets(a, b Finding) int { return cmp.Compare(a.targetAPI(), b.targetAPI()) }

func (f Finding) targetAPI() vulkan.Version {
	if f.Profile == "" {
		return vulkan.Latest
	}
	return f.api
}

// Fixer returns [Finding.Fix] for a shell in the working directory. A module that shares its file
// with anything else keeps the placeholder, as a command that rewrote that file would destroy it.
func (r *Result) Fixer() func(Finding) string {
	relative := r.Relative(fspath.Real("."))
	var last *provenance.File
	var path string
	return func(f Finding) string {
		if f.Remedy.Action != needs.Strip {
			return f.Fix("")
		}
		if f.File != last {
			last, path = f.File, relative(f.File)
			if !isBareModule(path) {
				path = ""
			}
		}
		return f.Fix(path)
	}
}

func isBareModule(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic uint32
	err = binary.Read(file, binary.LittleEndian, &magic)
	return err == nil && magic == spvparse.Magic
}
