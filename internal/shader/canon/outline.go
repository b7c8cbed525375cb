package canon

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// outline is a module's instructions by role. Its memory serves one module after another.
type outline struct {
	*spv.Module
	nodes       []node // by position
	headings    []*spv.Instruction
	entryPoints []*spv.Instruction
	roots       []*spv.Instruction // what counts even if no entry point reaches it
	ignoredSets []spv.ID
	attached    []*spv.Instruction // the last result of attachedTo
}

type node struct {
	role role
	// lastAttached is a position plus one. It leads from a target through all that is attached to it.
	lastAttached int32
	number       uint32 // of its result in the normal form; 0 until it has one
}

func (o *outline) read(m *spv.Module, ignoresSet func(string) bool) {
	*o = outline{
		Module:      m,
		nodes:       zeroed(o.nodes, len(m.Instructions)),
		headings:    o.headings[:0],
		entryPoints: o.entryPoints[:0],
		roots:       o.roots[:0],
		ignoredSets: o.ignoredSets[:0],
		attached:    o.attached,
	}
	roles := opcodeRoles()
	inFunction := false
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if inFunction {
			o.nodes[i].role = o.roleInFunction(in)
			inFunction = !endsFunction(in)
			continue
		}
		if in.Opcode == spv.OpExtInstImport && ignoresSet(spv.As[spv.InstExtInstImport](in).Name) {
			o.ignoredSets = append(o.ignoredSets, in.Result)
		}
		r := roleAlways
		if int(in.Opcode) < len(roles) {
			r = roles[in.Opcode]
		}
		o.nodes[i].role = o.file(in, r)
		inFunction = r == roleFunction
	}
}

func zeroed[T any](old []T, n int) []T {
	old = slices.Grow(old[:0], n)[:n]
	clear(old)
	return old
}

func endsFunction(in *spv.Instruction) bool {
	return in.Opcode == spv.OpFunctionEnd || in.Opcode == spv.OpGraphEndARM
}

// roleInFunction takes local variables for declarations, as -gVS declares them in another order.
func (o *outline) roleInFunction(in *spv.Instruction) role {
	switch in.Opcode {
	case spv.OpLine, spv.OpNoLine, spv.OpVariable, spv.OpUntypedVariableKHR:
		return roleIfUsed
	}
	if o.isIgnored(in) {
		return roleIfUsed
	}
	return roleBody
}

func (o *outline) isIgnored(in *spv.Instruction) bool {
	return len(o.ignoredSets) > 0 && isExtended(in.Opcode) && slices.Contains(o.ignoredSets, reflect.FirstOperand(in))
}

// file notes an instruction that is outside functions, and returns the role that it has here.
func (o *outline) file(in *spv.Instruction, r role) role {
	switch {
	case r == roleIfUsed || o.isIgnored(in):
		return roleIfUsed
	case r == roleHeading:
		if in.Opcode != spv.OpExtension || !servesNonSemanticSets(in) {
			o.headings = append(o.headings, in)
		}
		return r
	case r == roleEntryPoint:
		o.entryPoints = append(o.entryPoints, in)
		return r
	case r == roleAttached && o.attach(in), r == roleContinuation && o.followsDeclaration(in):
		return r
	case r != roleFunction:
		r = roleAlways
	}
	o.roots = append(o.roots, in)
	return r
}

func (o *outline) followsDeclaration(in *spv.Instruction) bool {
	if in.Position() == 0 {
		return false
	}
	before := &o.Instructions[in.Position()-1]
	return before.Result != 0 && !isDebug(before) || o.node(before).role == roleContinuation
}

// attach reports whether the instruction has a target.
func (o *outline) attach(in *spv.Instruction) bool {
	target := o.Def(reflect.FirstOperand(in))
	if target == nil {
		return false
	}
	owner := o.node(target)
	o.node(in).lastAttached = owner.lastAttached
	owner.lastAttached = int32(in.Position()) + 1
	if isSeenFromOutside(in) {
		o.roots = append(o.roots, target)
	}
	return true
}

func (o *outline) node(in *spv.Instruction) *node { return &o.nodes[in.Position()] }

// attachedTo returns a result's decorations and execution modes, each once, in an order that does
// not depend on the module's. They are good until the next call.
func (o *outline) attachedTo(target *spv.Instruction) []*spv.Instruction {
	list := o.attached[:0]
	for next := o.node(target).lastAttached; next != 0; next = o.nodes[next-1].lastAttached {
		list = append(list, &o.Instructions[next-1])
	}
	o.attached = list
	slices.Reverse(list) // compilers write them nearly in order
	return sortedOnce(list)
}

// sortedOnce leaves out what is given twice, as spirv-opt does.
func sortedOnce(list []*spv.Instruction) []*spv.Instruction {
	if len(list) < 2 {
		return list
	}
	slices.SortStableFunc(list, compareLiterals)
	return slices.CompactFunc(list, func(a, b *spv.Instruction) bool { return slices.Equal(a.Words(), b.Words()) })
}

// compareLiterals orders instructions by all but their ids, whose numbers mean nothing.
func compareLiterals(a, b *spv.Instruction) int {
	if a.Opcode != b.Opcode {
		return cmp.Compare(a.Opcode, b.Opcode)
	}
	left, right := a.Operands(), b.Operands()
	for i := range min(left.Len(), right.Len()) {
		if left.At(i).Kind().IsID() {
			continue
		}
		if order := slices.Compare(left.At(i).Words(), right.At(i).Words()); order != 0 {
			return order
		}
	}
	return cmp.Compare(left.Len(), right.Len())
}
