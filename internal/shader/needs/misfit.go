package needs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// vec4Bytes is both the extended alignment and the boundary that a vector may not straddle.
const vec4Bytes = 16

// layoutRules is one reading of Vulkan's "Offset and Stride Assignment".
type layoutRules struct {
	extended bool // arrays, matrices and structs align to 16 bytes, as in std140
	relaxed  bool // vectors align to their components
}

// placement is a struct at an offset; only the offset within 16 bytes affects its members.
type placement struct {
	typ   *reflect.Type
	phase int64
	rules layoutRules
}

// layoutChecker remembers its answers, since structs may share members at every level.
type layoutChecker struct {
	misfits    map[placement]string
	alignments map[placement]int64
}

// misfit describes the first member that breaks the rules, or returns "".
func (l *layoutChecker) misfit(p placement) string {
	if l.misfits == nil {
		l.misfits, l.alignments = map[placement]string{}, map[placement]int64{}
	}
	answer, known := l.misfits[p]
	if !known {
		answer = l.findMisfit(p)
		l.misfits[p] = answer
	}
	return answer
}

func (l *layoutChecker) findMisfit(p placement) string {
	fields := p.typ.Fields
	order := make([]int, len(fields))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(fields[a].Offset.V, fields[b].Offset.V) })
	free := int64(0)
	for _, i := range order {
		f := &fields[i]
		if !f.Offset.Known {
			continue
		}
		alignment := l.alignment(f.Type, f.RowMajor, p.rules)
		fault := offsetFault(f, alignment, free, p)
		if fault == "" {
			fault = l.strideFault(f, p)
		}
		if fault != "" {
			return fmt.Sprintf("member %s at offset %d %s", cmp.Or(f.Name, strconv.Itoa(i)), f.Offset.V, fault)
		}
		if inner := l.innerMisfit(f, p); inner != "" {
			return inner
		}
		if free = f.End().V; !f.Type.IsNumber() && !f.Type.IsVector() {
			free = maybe.RoundUp(f.End(), alignment).V
		}
	}
	return ""
}

func offsetFault(f *reflect.Field, alignment, free int64, p placement) string {
	straddles := false
	if p.rules.relaxed && f.Type.IsVector() {
		alignment = max(1, f.Type.Element.Alignment)
		start := (p.phase + f.Offset.V) % vec4Bytes
		straddles = start != 0 && start+f.Type.Packed.V > vec4Bytes
	}
	switch {
	case f.Offset.V%alignment != 0:
		return fmt.Sprintf("is not aligned to %d", alignment)
	case straddles:
		return "straddles a 16-byte boundary"
	case f.Offset.V < free:
		return "lies in the padding of the member before it"
	}
	return ""
}

func (l *layoutChecker) strideFault(f *reflect.Field, p placement) string {
	for t := f.Type; t.IsArray() || t.Opcode == spv.OpTypeMatrix; t = t.Element {
		stride := t.ArrayStride
		if t.Opcode == spv.OpTypeMatrix {
			stride = f.MatrixStride
		}
		if alignment := l.alignment(t, f.RowMajor, p.rules); stride.V%alignment != 0 {
			return fmt.Sprintf("has a stride of %d, not a multiple of %d", stride.V, alignment)
		}
	}
	return ""
}

// innerMisfit checks a struct member at every phase at which its arrays put an element.
func (l *layoutChecker) innerMisfit(f *reflect.Field, p placement) string {
	inner := f.Type.Innermost()
	if inner.Opcode != spv.OpTypeStruct {
		return ""
	}
	var phases [vec4Bytes]bool
	phases[(p.phase+f.Offset.V)%vec4Bytes] = true
	for t := f.Type; t.IsArray(); t = t.Element {
		for phase, reached := range phases {
			for i := int64(1); reached && i < vec4Bytes && (i < t.Length.V || !t.Length.Known); i++ {
				phases[(int64(phase)+i*(t.ArrayStride.V%vec4Bytes))%vec4Bytes] = true
			}
		}
	}
	for phase, reached := range phases {
		if reached {
			if misfit := l.misfit(placement{inner, int64(phase), p.rules}); misfit != "" {
				return misfit
			}
		}
	}
	return ""
}

// alignment returns the base alignment of t, or its extended alignment.
func (l *layoutChecker) alignment(t *reflect.Type, rowMajor bool, rules layoutRules) int64 {
	inner := t.Innermost()
	alignment := inner.Alignment
	switch {
	case inner.Opcode == spv.OpTypeMatrix && rowMajor:
		alignment = reflect.VectorAlignment(inner.Component().Alignment, inner.Length.V)
	case inner.Opcode == spv.OpTypeStruct:
		key := placement{typ: inner, rules: rules}
		if alignment = l.alignments[key]; alignment == 0 {
			for i := range inner.Fields {
				alignment = max(alignment, l.alignment(inner.Fields[i].Type, inner.Fields[i].RowMajor, rules))
			}
			l.alignments[key] = max(alignment, 1)
		}
	}
	if rules.extended && (t.IsArray() || t.Opcode == spv.OpTypeMatrix || t.Opcode == spv.OpTypeStruct) {
		return max(alignment, vec4Bytes)
	}
	return max(alignment, 1)
}
