package spvparse

import "math"

// decoder splits one instruction at a time into operands, as the grammar directs.
type decoder struct {
	module *Module
	in     *Instruction
	words  []uint32 // of the instruction
	next   int      // index into words
	depth  int      // above 0 while reading operands that an earlier one's value called for
	lost   bool     // an unknown value hides what the remaining words mean
	// unknownOpcode is set once an instruction may have defined an id without the decoder seeing it.
	unknownOpcode bool
	err           *Error
}

var unknownOperand = OperandSpec{Kind: KindUnknown, Quantifier: Repeated}

func (d *decoder) decode(in *Instruction) *Error {
	d.in, d.words, d.next, d.lost = in, in.Words(), 1, false
	in.firstSpan = int32(len(d.module.spans))
	if spec := in.Opcode.Spec(); spec != nil {
		d.operands(spec.Operands)
	} else {
		d.unknownOpcode = true
		d.keepRaw()
	}
	if d.next < len(d.words) {
		d.fail("%d words are left after its last operand", len(d.words)-d.next)
	}
	if in.Opcode == OpExtInstImport && d.err == nil {
		name := in.Typed().(InstExtInstImport).Name
		set := importedSet{name, lookupExtSet(name)}
		if d.module.imports == nil {
			d.module.imports = map[ID]importedSet{}
		}
		d.module.imports[in.Result] = set
		d.module.HasUnknown = d.module.HasUnknown || set.spec == nil
	}
	return d.err
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = errorAt(d.in.Offset()+d.next, "instruction %d (%v): "+format, append([]any{d.in.position, d.in.Opcode}, args...)...)
	}
}

func (d *decoder) stopped() bool { return d.lost || d.err != nil }

func (d *decoder) operands(specs []OperandSpec) {
	for i := range specs {
		spec := &specs[i]
		switch {
		case d.stopped():
			return
		case spec.Quantifier == Repeated:
			for d.next < len(d.words) && d.err == nil {
				d.operand(spec, spec.Kind)
			}
		case spec.Quantifier == One || d.next < len(d.words):
			d.operand(spec, spec.Kind)
		}
	}
}

func (d *decoder) parameters(specs []OperandSpec) {
	d.depth++
	d.operands(specs)
	d.depth--
}

func (d *decoder) take(spec *OperandSpec, kind Kind, count int) {
	if count > len(d.words)-d.next {
		d.fail("its %v operand needs %d words and %d remain", kind, count, len(d.words)-d.next)
		return
	}
	d.module.spans = append(d.module.spans, span{spec, uint16(d.next), uint16(count), kind, d.depth > 0})
	d.in.spanCount++
	d.next += count
}

// keepRaw ends the instruction with one uninterpreted operand per word.
func (d *decoder) keepRaw() {
	d.module.HasUnknown, d.lost = true, true
	d.depth++
	for d.next < len(d.words) {
		d.take(&unknownOperand, KindUnknown, 1)
	}
	d.depth--
}

func (d *decoder) operand(spec *OperandSpec, kind Kind) {
	if d.stopped() {
		return
	}
	if d.next == len(d.words) {
		d.fail("it ends before its %v operand", kind)
		return
	}
	switch word := d.words[d.next]; kindSpecs[kind].Shape {
	case ShapeID:
		d.id(spec, kind, ID(word))
	case ShapeLiteral:
		d.literal(spec, kind, word)
	case ShapeEnum, ShapeMask:
		d.enum(spec, kind, word)
	case ShapePair:
		for _, part := range kindSpecs[kind].Parts {
			d.operand(spec, part)
		}
	}
}

func (d *decoder) id(spec *OperandSpec, kind Kind, id ID) {
	switch {
	case id == 0:
		d.fail("its %v operand is id 0", kind)
	case kind == KindIdResultType:
		d.in.Type = id
	case kind == KindIdResult:
		if d.module.Def(id) != nil {
			d.fail("%v is defined twice", id)
		}
		d.in.Result = id
		d.module.define(d.in)
	}
	d.module.use(id)
	d.take(spec, kind, 1)
}

func (d *decoder) enum(spec *OperandSpec, kind Kind, word uint32) {
	d.take(spec, kind, 1)
	for _, e := range kind.Enumerants(word) {
		switch {
		case e != nil:
			d.parameters(e.Parameters)
		case kindSpecs[kind].hasParameters:
			d.keepRaw()
		default:
			d.module.HasUnknown = true
		}
	}
}

func (d *decoder) literal(spec *OperandSpec, kind Kind, word uint32) {
	switch {
	case kind == KindLiteralString:
		d.text(spec)
	case kind == KindLiteralContextDependentNumber || spec.Kind == KindPairLiteralIntegerIdRef:
		d.typedNumber(spec, kind)
	case kind == KindLiteralExtInstInteger:
		d.extInst(spec, word)
	case kind == KindLiteralSpecConstantOpInteger:
		d.specConstantOp(spec, word)
	default:
		d.take(spec, kind, 1)
	}
}

func (d *decoder) text(spec *OperandSpec) {
	for i, w := range d.words[d.next:] {
		if w&0xff == 0 || w&0xff00 == 0 || w&0xff0000 == 0 || w&0xff000000 == 0 {
			d.take(spec, KindLiteralString, i+1)
			return
		}
	}
	d.fail("its string has no terminating zero")
}

func (d *decoder) typedNumber(spec *OperandSpec, kind Kind) {
	typeID := d.in.literalType()
	t, ok := d.module.NumberType(typeID)
	switch {
	case ok && t.Width > 0:
		d.take(spec, kind, int((uint64(t.Width)+31)/32))
	case d.unknownOpcode && d.module.Def(typeID) == nil:
		d.keepRaw()
	default:
		d.fail("its literal has no width, because %v is not a number type", typeID)
	}
}

func (d *decoder) extInst(spec *OperandSpec, number uint32) {
	setID := ID(d.words[d.next-1])
	set, imported := d.module.imports[setID]
	if !imported {
		d.fail("%v is not an imported instruction set", setID)
		return
	}
	d.take(spec, KindLiteralExtInstInteger, 1)
	if ext := set.spec.instruction(number); ext != nil {
		d.parameters(ext.Operands)
	} else if d.module.HasUnknown = true; !IsNonSemantic(set.name) {
		d.keepRaw()
	}
	// What remains are ids, as in the core grammar: versioned sets grow by adding operands.
	d.parameters(moreIDs)
}

var moreIDs = []OperandSpec{{Kind: KindIdRef, Quantifier: Repeated}}

func (d *decoder) specConstantOp(spec *OperandSpec, word uint32) {
	d.take(spec, KindLiteralSpecConstantOpInteger, 1)
	operation := Opcode(word).Spec()
	if operation == nil || word > math.MaxUint16 {
		d.keepRaw()
		return
	}
	specs := operation.Operands
	if len(specs) < 2 || specs[0].Kind != KindIdResultType || specs[1].Kind != KindIdResult || Opcode(word) == OpSpecConstantOp {
		d.fail("%s cannot compute a constant", operation.Name)
		return
	}
	d.parameters(specs[2:])
}
