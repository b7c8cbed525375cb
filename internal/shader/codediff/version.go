package codediff

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The sides of a comparison, which index every array of two.
const (
	oldSide = iota
	newSide
)

// version is one side's instructions, without the debug ones and what nothing uses.
type version struct {
	*reflect.Module
	declarations []*spv.Instruction // all that is outside functions, but decorations
	functions    map[spv.ID]*function
	decorations  map[spv.ID]reflect.Decorations
	isLocal      map[spv.ID]bool

	newID  map[spv.ID]spv.ID // of each id that is matched: on the new side, itself
	shapes map[spv.ID]string // of those that are not
}

type function struct {
	variables []*spv.Instruction
	code      []*spv.Instruction
}

func newVersion(m *reflect.Module) *version {
	v := &version{
		Module: m, functions: map[spv.ID]*function{}, decorations: map[spv.ID]reflect.Decorations{}, isLocal: map[spv.ID]bool{},
		newID: map[spv.ID]spv.ID{}, shapes: map[spv.ID]string{},
	}
	for _, d := range m.Decorations {
		v.decorations[d.Target()] = append(v.decorations[d.Target()], d)
	}
	for _, f := range m.Functions {
		v.functions[f.ID] = &function{}
	}
	for position, isKept := range v.kept() {
		if isKept {
			v.add(&m.Instructions[position])
		}
	}
	return v
}

func (v *version) add(in *spv.Instruction) {
	holder := v.FunctionAt(in.Position())
	if holder == nil {
		v.declarations = append(v.declarations, in)
		return
	}
	v.isLocal[in.Result] = in.Result != holder.ID
	if f := v.functions[holder.ID]; isVariable(in) {
		f.variables = append(f.variables, in)
	} else {
		f.code = append(f.code, in)
	}
}

// kept tells by position whether an instruction is needed, or is used by one that is.
func (v *version) kept() []bool {
	kept := make([]bool, len(v.Instructions))
	var queue []*spv.Instruction
	keep := func(in *spv.Instruction) {
		if in != nil && !kept[in.Position()] {
			kept[in.Position()], queue = true, append(queue, in)
		}
	}
	for i := range v.Instructions {
		if in := &v.Instructions[i]; v.isNeeded(in) {
			keep(in)
		}
	}
	for i := 0; i < len(queue); i++ {
		keep(v.Def(queue[i].Type))
		for id := range reflect.IDs(queue[i]) {
			keep(v.Def(id))
		}
		for _, d := range v.decorations[queue[i].Result] {
			for op := range d.Arguments.All() {
				if op.Kind().IsID() {
					keep(v.Def(op.ID()))
				}
			}
		}
	}
	return kept
}

func (v *version) isNeeded(in *spv.Instruction) bool {
	switch class := in.Opcode.Class(); {
	case v.IsDebug(in), class == spv.ClassDebug, class == spv.ClassAnnotation:
		return false
	case in.Opcode == spv.OpExtInstImport, in.Opcode == spv.OpUndef, in.Opcode == spv.OpTypeForwardPointer, v.Type(in.Result) != nil:
		return false
	case in.Opcode == spv.OpExtension:
		return spv.As[spv.InstExtension](in).Name != "SPV_KHR_non_semantic_info"
	case v.Constant(in.Result) != nil:
		return v.decorations[in.Result].Has(spv.DecorationSpecId) || v.decorations[in.Result].Has(spv.DecorationBuiltIn)
	}
	return !isVariable(in) || v.FunctionAt(in.Position()) == nil
}

func isVariable(in *spv.Instruction) bool {
	return in.Opcode == spv.OpVariable || in.Opcode == spv.OpUntypedVariableKHR
}

// isValue reports whether a declaration is nothing but what it says, so that one which says otherwise is another.
func (v *version) isValue(in *spv.Instruction) bool {
	if v.Type(in.Result) != nil {
		return in.Opcode != spv.OpTypeStruct
	}
	return v.Constant(in.Result) != nil && !strings.HasPrefix(in.Opcode.String(), "OpSpec") || in.Opcode == spv.OpExtInstImport
}

// spell writes an instruction without its result.
func spell(in *spv.Instruction, name func(spv.ID) string) string {
	return in.Opcode.String() + spellOperands(in.Operands(), name)
}

// spellOperands puts a space before each.
func spellOperands(operands spv.Operands, name func(spv.ID) string) string {
	var text strings.Builder
	for op := range operands.All() {
		switch kind := op.Kind(); {
		case kind == spv.KindIdResult:
		case kind.IsID():
			text.WriteString(" " + name(op.ID()))
		case kind == spv.KindLiteralString:
			text.WriteString(" " + strconv.Quote(op.Text()))
		case kind == spv.KindUnknown:
			fmt.Fprintf(&text, " %#x", op.Words())
		default:
			text.WriteString(" " + op.String())
		}
	}
	return text.String()
}

// spellDecorations returns the decorations of an id itself, and those of its members, each sorted.
func (v *version) spellDecorations(id spv.ID, name func(spv.ID) string) (own, ofMembers []string) {
	for _, d := range v.decorations[id] {
		text := d.Kind.String() + spellOperands(d.Arguments, name)
		if member := d.Member(); member.Known {
			ofMembers = append(ofMembers, member.String()+" "+text)
		} else {
			own = append(own, text)
		}
	}
	slices.Sort(own)
	slices.Sort(ofMembers)
	return slices.Compact(own), slices.Compact(ofMembers)
}
