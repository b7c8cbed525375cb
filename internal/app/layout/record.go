package layout

import (
	"fmt"
	"slices"
	"strings"
)

// record is a struct as the CPU declares it. Its fields cover every byte, so no compiler adds any.
type record struct {
	name   string
	uses   []string
	fields []field
	size   int64
	// tail is the runtime array that follows the fields, with the shape of one element; else nil.
	tail        *field
	elementName string // of the tail's element type
	alignment   int64
	packed      bool // the alignment is below what the fields would give it
}

type field struct {
	name      string
	offset    int64
	shape     shape
	note      string
	isPadding bool
}

// shape is a scalar or a record, in any number of arrays.
type shape struct {
	scalar scalar
	record *record
	dims   []int64 // outermost first
}

type scalar struct {
	kind  byte // 'u', 'i' or 'f'
	bytes int64
}

func (s scalar) String() string { return fmt.Sprintf("%c%d", s.kind, 8*s.bytes) }

func bytesShape(count int64) shape { return shape{scalar: scalar{'u', 1}}.times(count) }

func (s shape) times(count int64) shape {
	s.dims = slices.Concat([]int64{count}, s.dims)
	return s
}

func (s shape) size() int64 {
	size := s.scalar.bytes
	if s.record != nil {
		size = s.record.size
	}
	for _, count := range s.dims {
		size *= count
	}
	return size
}

func (s shape) alignment() int64 {
	if s.record != nil {
		return s.record.alignment
	}
	return s.scalar.bytes
}

// String spells the shape as part of an identifier, such as f32x3.
func (s shape) String() string {
	text := s.scalar.String()
	if s.record != nil {
		text = s.record.name
	}
	for _, count := range slices.Backward(s.dims) {
		text += fmt.Sprintf("x%d", count)
	}
	return text
}

// members returns the fields and the tail, without the padding.
func (r *record) members() []field {
	members := slices.DeleteFunc(slices.Clone(r.fields), func(f field) bool { return f.isPadding })
	if r.tail != nil {
		members = append(members, *r.tail)
	}
	return members
}

// padTo covers the bytes from the last field up to offset.
func (r *record) padTo(offset int64) {
	if offset > r.size {
		r.fields = append(r.fields, field{offset: r.size, shape: bytesShape(offset - r.size), isPadding: true})
		r.size = offset
	}
}

func (r *record) add(f field) {
	r.padTo(f.offset)
	r.fields = append(r.fields, f)
	r.size += f.shape.size()
}

// align finds the greatest alignment at which no field moves and the size stays as it is.
func (r *record) align() {
	members := r.members()
	natural := int64(1)
	for _, f := range members {
		natural = max(natural, f.shape.alignment())
	}
	r.alignment = natural
	moves := func(f field) bool { return f.offset%min(r.alignment, f.shape.alignment()) != 0 }
	for r.size%r.alignment != 0 || slices.ContainsFunc(members, moves) {
		r.alignment /= 2
	}
	r.packed = r.alignment < natural
}

// content is equal for records that would be declared alike.
func (r *record) content() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%q %d %t", r.name, r.size, r.tail != nil)
	for _, f := range r.members() {
		fmt.Fprintf(&text, " %q %d %v %q", f.name, f.offset, f.shape, f.note)
	}
	return text.String()
}
