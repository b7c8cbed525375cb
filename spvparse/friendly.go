package spvparse

import (
	"fmt"
	"strconv"
	"strings"
)

// maxFriendlyName keeps the names of deeply nested types, and so the output, from growing without bound.
const maxFriendlyName = 200

// idNames gives ids readable names that are unique and never all digits.
type idNames struct {
	byID map[ID]string
	uses map[string]int
}

func friendlyNames(m *Module) idNames {
	names := idNames{map[ID]string{}, map[string]int{}}
	for i := range m.Instructions {
		in := &m.Instructions[i]
		switch in.Opcode.Class() {
		case ClassDebug, ClassAnnotation, ClassTypeDeclaration, ClassConstantCreation:
			names.assign(names.suggest(in))
		}
	}
	return names
}

func (n idNames) name(id ID) string {
	if name, ok := n.byID[id]; ok {
		return name
	}
	return strconv.FormatUint(uint64(id), 10)
}

func (n idNames) reference(id ID) string { return "%" + n.name(id) }

func (n idNames) assign(id ID, suggestion string) {
	if _, named := n.byID[id]; named || suggestion == "" {
		return
	}
	base := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return '_'
	}, suggestion[:min(len(suggestion), maxFriendlyName)])
	if base[0] <= '9' {
		base = "_" + base
	}
	name := base
	for n.uses[name] > 0 {
		name = base + "_" + strconv.Itoa(n.uses[base]-1)
		n.uses[base]++
	}
	n.uses[name] = 1
	n.byID[id] = name
}

func (n idNames) suggest(in *Instruction) (ID, string) {
	switch t := in.Typed().(type) {
	case InstName:
		return t.Target, t.Name
	case InstDecorate:
		if t.Decoration == DecorationBuiltIn {
			return t.Target, "gl_" + t.DecorationArguments.At(0).String()
		}
	case InstTypeVoid, InstTypeBool, InstTypeSampler:
		return in.Result, strings.ToLower(strings.TrimPrefix(in.Opcode.String(), "OpType"))
	case InstTypeInt, InstTypeFloat:
		number, _ := in.module.NumberType(in.Result)
		return in.Result, scalarName(number)
	case InstTypeVector:
		return in.Result, fmt.Sprintf("v%d%s", t.ComponentCount, n.name(t.ComponentType))
	case InstTypeMatrix:
		return in.Result, fmt.Sprintf("mat%d%s", t.ColumnCount, n.name(t.ColumnType))
	case InstTypeArray:
		return in.Result, "_arr_" + n.name(t.ElementType) + "_" + n.name(t.Length)
	case InstTypeRuntimeArray:
		return in.Result, "_runtimearr_" + n.name(t.ElementType)
	case InstTypePointer:
		return in.Result, "_ptr_" + t.StorageClass.String() + "_" + n.name(t.Type)
	case InstTypeStruct:
		return in.Result, "_struct_" + n.name(in.Result)
	case InstConstantTrue:
		return in.Result, "true"
	case InstConstantFalse:
		return in.Result, "false"
	case InstConstant:
		return in.Result, n.name(in.Type) + "_" + strings.ReplaceAll(t.Value.String(), "-", "n")
	}
	return 0, ""
}

func scalarName(t NumberType) string {
	if t.Encoding != nil {
		return t.Encoding.String()
	}
	base, common := "int", map[uint32]string{8: "char", 16: "short", 32: "int", 64: "long"}
	if t.Float {
		base, common = "float", map[uint32]string{16: "half", 32: "float", 64: "double"}
	}
	name, ok := common[t.Width]
	if !ok {
		name = fmt.Sprint(base, t.Width)
	}
	if !t.Float && !t.Signed {
		return "u" + name
	}
	return name
}
