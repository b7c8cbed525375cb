package reflect

import (
	"cmp"
	"strings"

	spv "github.com/spvdb/spvdb/spvparse"
)

// DebugName returns what OpName calls an id, or "".
func (m *Module) DebugName(id spv.ID) string { return m.annotationsOf(whole(id)).name }

// FunctionLabel names a function for a reader: as the source, an entry point or the linker does, or else by its id.
func (m *Module) FunctionLabel(f *Function) string {
	name := f.SourceName()
	for _, e := range m.EntryPoints {
		if name == "" && e.Function == f.ID {
			name = e.Name
		}
	}
	return cmp.Or(name, f.LinkName, f.ID.String())
}

// The rest undoes the name mangling of glslang and DXC.

// SourceName returns what the source calls the function, or "". glslang appends the parameter types, as in blur(vf2;.
func (f *Function) SourceName() string {
	name, _, _ := strings.Cut(f.Name, "(")
	return strings.TrimPrefix(strings.TrimPrefix(name, "@"), "src.")
}

// IsWrappedEntryPoint reports whether this is the name of an HLSL entry point as it was written,
// which the compiler calls from a wrapper of its own.
func IsWrappedEntryPoint(name string) bool {
	return strings.HasPrefix(name, "@") || strings.HasPrefix(name, "src.")
}

// IsTemporary reports whether this is the name of a variable that a compiler made up, as to pass an argument or index a constant.
func IsTemporary(name string) bool {
	switch name {
	case "indexable", "flattenTemp", "tempArg", "tempReturn", "storeTemp", "coordTemp", "aggShadow", "scalarCopy":
		return true
	}
	return IsArgumentCopy(name) || strings.HasPrefix(name, "temp.var.")
}

// IsArgumentCopy reports whether this is the name of a temporary in which the compiler passes an argument.
func IsArgumentCopy(name string) bool {
	return name == "param" || strings.HasPrefix(name, "param.var.")
}

// EntryPointResult is glslang's name for the output that holds an HLSL entry point's result, if that is no struct.
const EntryPointResult = "@entryPointOutput"

// OutputSourceName returns what the source calls the output variable with this name.
func OutputSourceName(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, EntryPointResult+"."), "out.var.")
}
