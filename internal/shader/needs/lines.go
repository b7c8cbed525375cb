package needs

import (
	"github.com/spvdb/spvdb/internal/shader/source"
	spv "github.com/spvdb/spvdb/spvparse"
)

// lineFinder finds the source line that a person would change to remove a need.
type lineFinder struct {
	*collector
	places *source.Map
	known  map[*spv.Instruction]source.Place
	steps  int // instructions left to search, so that many needs cannot make the work quadratic
}

func (c *collector) findLines() {
	if !c.HasDebugInfo {
		return
	}
	const passes = 16
	var f *lineFinder
	for i := range c.list {
		n := &c.list[i]
		if !n.Position.Known || n.FitsEveryDevice() {
			continue
		}
		if f == nil {
			f = &lineFinder{c, source.Of(c.Module), map[*spv.Instruction]source.Place{}, passes * len(c.Instructions)}
		}
		place := f.placeOf(c.origin(n))
		n.SourceFile, n.SourceLine = place.File, place.Line
	}
}

func (f *lineFinder) placeOf(in *spv.Instruction) source.Place {
	place, found := f.known[in]
	if !found {
		place = f.search(in)
		f.known[in] = place
	}
	return place
}

// search takes a declaration to where it is written, or else to its first use. The line that is in
// scope for a declaration is usually that of something else.
func (f *lineFinder) search(in *spv.Instruction) source.Place {
	if f.isCode(in) {
		return f.places.At(in.Position())
	}
	declared := in.Result
	if in.Opcode.Class() == spv.ClassAnnotation {
		declared = operand(in, "Target")
	}
	def := f.Def(declared)
	if def == nil {
		return source.Place{}
	}
	if def.Opcode.Class() == spv.ClassMemory {
		if place := f.places.Declaration(declared); place.Known() {
			return place
		}
	}
	return f.firstUse(def)
}

func (f *lineFinder) isCode(in *spv.Instruction) bool {
	return len(f.Functions) > 0 && len(f.Functions[0].Body) > 0 && in.Position() > f.Functions[0].Body[0].Position()
}

// firstUse returns the first line of code that names what def declares, or a type, constant or
// variable that is made of it.
func (f *lineFinder) firstUse(def *spv.Instruction) source.Place {
	if !f.places.HasLines() {
		return source.Place{}
	}
	derived := map[spv.ID]bool{def.Result: true}
	for i := def.Position() + 1; i < len(f.Instructions) && f.steps > 0; i++ {
		f.steps--
		in := &f.Instructions[i]
		if f.isOnlyDeclared(in) || !namesAny(in, derived) {
			continue
		}
		if place := f.places.At(i); place.Known() && f.isCode(in) && in.Opcode != spv.OpVariable {
			return place
		}
		if in.Result != 0 {
			derived[in.Result] = true
		}
	}
	return source.Place{}
}

// isOnlyDeclared picks debug instructions and the heads of functions, which name things without using them.
func (f *lineFinder) isOnlyDeclared(in *spv.Instruction) bool {
	isDebug := in.Opcode.Class() == spv.ClassExtension && f.ValueType(in.Result).Opcode == spv.OpTypeVoid
	return isDebug || in.Opcode == spv.OpFunction || in.Opcode == spv.OpFunctionParameter
}

func namesAny(in *spv.Instruction, ids map[spv.ID]bool) bool {
	for op := range in.Operands().All() {
		if op.Kind().IsID() && ids[op.ID()] {
			return true
		}
	}
	return false
}
