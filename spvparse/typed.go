package spvparse

// Typed is an instruction as a struct with named fields, one type per opcode: [InstLoad] for
// [OpLoad]. An absent optional id or mask is 0, and any other absent operand is nil.
type Typed interface{ Opcode() Opcode }

// Typed returns the instruction's typed form, or nil when its opcode is newer than the tables.
func (in *Instruction) Typed() Typed {
	return fieldReader{in.Operands()}.typed(in.Opcode)
}

type readable[T any] interface {
	Typed
	read(fieldReader) T
}

// As is in.Typed().(T) without its allocation. It panics when the instruction has another opcode.
func As[T readable[T]](in *Instruction) T {
	var form T
	if form.Opcode() != in.Opcode {
		panic("spvparse: " + in.Opcode.String() + " read as " + form.Opcode().String())
	}
	return form.read(fieldReader{in.Operands()})
}

// SwitchCase is one target of an OpSwitch.
type SwitchCase struct {
	Value Number
	Label ID
}

// MemberRef names a member of a struct type.
type MemberRef struct {
	Type   ID
	Member uint32
}

// fieldReader hands an instruction's operands, in order, to the generated constructors.
type fieldReader struct{ rest Operands }

func (r *fieldReader) more() bool {
	return r.rest.Len() > 0 && r.rest.spans[0].kind != KindUnknown
}

func (r *fieldReader) next() (op Operand, ok bool) {
	if !r.more() {
		return op, false
	}
	op = r.rest.At(0)
	r.rest.spans = r.rest.spans[1:]
	return op, true
}

func (r *fieldReader) word() uint32 {
	if !r.more() {
		return 0
	}
	word := r.rest.At(0).Word()
	r.rest.spans = r.rest.spans[1:]
	return word
}

func (r *fieldReader) id() ID { return ID(r.word()) }

func (r *fieldReader) text() string {
	if op, ok := r.next(); ok {
		return op.Text()
	}
	return ""
}

func (r *fieldReader) number() Number {
	if op, ok := r.next(); ok {
		return op.Number()
	}
	return Number{}
}

func (r *fieldReader) arguments() Operands {
	n := 0
	for n < r.rest.Len() && r.rest.spans[n].parameter {
		n++
	}
	arguments := Operands{r.rest.in, r.rest.spans[:n]}
	r.rest.spans = r.rest.spans[n:]
	return arguments
}

func optional[T any](r *fieldReader, read func() T) *T {
	if !r.more() {
		return nil
	}
	return new(read())
}

func repeated[T any](r *fieldReader, read func() T) []T {
	list := make([]T, 0, r.rest.Len())
	for r.more() {
		list = append(list, read())
	}
	return list
}
