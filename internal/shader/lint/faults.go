package lint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	spv "github.com/spvdb/spvdb/spvparse"
)

// faults returns what the symbolic run found of these kinds.
func (p *pass) faults(kinds ...symbolic.Kind) ([]*symbolic.Fault, error) {
	results, err := p.analyses.SymbolicRun()
	if err != nil {
		return nil, err
	}
	var faults []*symbolic.Fault
	for _, f := range results.Faults {
		if slices.Contains(kinds, f.Kind) {
			faults = append(faults, f)
		}
	}
	return faults, nil
}

// constantFinding starts the finding of a fault in a constant operand, and says how the constant gets there.
func (p *pass) constantFinding(f *symbolic.Fault) diagnostic {
	found := diagnostic{entry: f.Entry, at: f.At}
	switch {
	case f.Condition != nil:
		found.cause, found.because, found.unsure = f.Condition, "it has that value on one side of this test", true
	case f.Call != nil && p.takesArguments(f.Call):
		found.cause, found.because = f.Call, "in this call"
	}
	return found
}

// onOneLine is false where lines are not known.
func (p *pass) onOneLine(a, b *spv.Instruction) bool {
	return p.places.At(a.Position()).Known() && !p.onOtherLine(a, b)
}

// takesArguments is false for the call that wraps an HLSL entry point, which is not in the source.
func (p *pass) takesArguments(call *spv.Instruction) bool {
	d := spv.As[spv.InstFunctionCall](call)
	return len(d.Arguments) > 0 && !reflect.IsWrappedEntryPoint(p.DebugName(d.Function))
}

// pointerName spells the variable and members that a pointer leads to, stopping at a value of type end.
// It returns "" if they have no names.
func (p *pass) pointerName(pointer spv.ID, end *reflect.Type) string {
	root, indices := p.AccessPath(pointer)
	name := p.DebugName(root)
	if reflect.IsTemporary(name) {
		if name = p.copiedName(root); name == "" {
			return ""
		}
	}
	return p.withMembers(name, root, indices, end)
}

// nameSubject makes what a pointer leads to the subject. Baselines hold identities, so for a temporary other
// than an argument's copy those go on taking the compiler's name.
func (p *pass) nameSubject(found *diagnostic, pointer spv.ID, end *reflect.Type) {
	found.subject = p.pointerName(pointer, end)
	root, indices := p.AccessPath(pointer)
	switch name := p.DebugName(root); {
	case reflect.IsArgumentCopy(name):
		found.identifiedBy = maybe.Of("")
	case reflect.IsTemporary(name):
		found.identifiedBy = maybe.Of(p.withMembers(name, root, indices, end))
	}
}

func (p *pass) withMembers(name string, root spv.ID, indices []spv.ID, end *reflect.Type) string {
	t := p.Pointee(root)
	for _, index := range indices {
		if t == nil || t == end {
			break
		}
		member := p.Constant(index).Count()
		if t.Opcode != spv.OpTypeStruct || !member.Known || member.V >= int64(len(t.Fields)) {
			t = t.Element
			continue
		}
		if field := t.Fields[member.V]; field.Name != "" {
			name = strings.TrimPrefix(name+"."+field.Name, ".")
		}
		t = t.Fields[member.V].Type
	}
	return name
}

// copiedName returns the name of what a compiler's temporary is a copy of, or "".
func (p *pass) copiedName(temporary spv.ID) string {
	program, err := p.analyses.Flow()
	if err != nil {
		return ""
	}
	for store := range program.Users(temporary) {
		if store.Opcode != spv.OpStore {
			continue
		}
		copied := spv.As[spv.InstStore](store).Object
		if def := p.Def(copied); def != nil && def.Opcode == spv.OpLoad {
			copied = spv.As[spv.InstLoad](def).Pointer
		}
		if !reflect.IsTemporary(p.DebugName(p.Root(copied))) {
			return p.pointerName(copied, nil)
		}
	}
	return ""
}

// formatNumber writes what is exactly a 32-bit float with no more digits than that needs.
func formatNumber(x float64) string {
	if x == float64(int64(x)) {
		return strconv.FormatInt(int64(x), 10)
	}
	if x == float64(float32(x)) {
		return strconv.FormatFloat(x, 'g', -1, 32)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
