package literals

import (
	"encoding/binary"
	"math"

	"github.com/spvdb/spvdb/spvparse"
)

// list follows numbers that have commas between them. Each may be dressed in words and brackets,
// which covers casts, macros and constructors without knowing any of them.
type list struct {
	name  []byte
	data  []byte
	width int // bytes for each number
	depth int // of brackets, at its commas; only once there is data

	pending    int64 // the number of the element being read
	hasPending bool
	adjacent   bool // nothing but space has followed it
}

func (s *scanner) seeInList(t token) {
	l := &s.list
	switch {
	case t.kind == newline:
		return
	case t.kind == number:
		if l.hasPending && l.adjacent {
			s.endElement()
		} else if l.hasPending {
			s.endList()
		}
		l.pending, l.hasPending, l.adjacent = t.value, true, true
		return
	case !l.hasPending && len(l.data) == 0:
	case t.symbol == ',' && l.hasPending:
		s.endElement()
	case t.symbol == ')' || t.symbol == '}':
		if len(l.data) > 0 && s.names.depth <= l.depth {
			s.endList()
		}
	case t.kind == word || t.symbol == '(' || t.symbol == '{' || t.symbol == '<' || t.symbol == '>' || t.symbol == '.':
	default:
		s.endList()
	}
	l.adjacent = false
}

func (s *scanner) endElement() {
	l := &s.list
	if len(l.data) > 0 && s.names.depth != l.depth { // the number is the first of an inner list
		s.emit(l.name, l.data)
		l.data = l.data[:0]
	}
	if len(l.data) == 0 {
		l.name, l.depth, l.width = append(l.name[:0], s.names.ofList()...), s.names.depth, 1
	}
	l.add(s.bounds.Longest)
}

func (s *scanner) endList() {
	l := &s.list
	if len(l.data) > 0 {
		if l.hasPending {
			l.add(s.bounds.Longest)
		}
		s.emit(l.name, l.data)
	}
	l.data, l.hasPending = l.data[:0], false
}

// add appends the pending number. The type is not understood, so the largest number gives the width.
func (l *list) add(longest int64) {
	l.hasPending = false
	if int64(len(l.data)) > longest {
		return
	}
	// A module keeps the width of its magic number: one bad element must not hide it.
	if width := widthOf(l.pending); width > l.width && spvparse.ByteOrder(l.data) == nil {
		l.widen(width)
	}
	size := len(l.data) + l.width
	l.data = binary.LittleEndian.AppendUint64(l.data, uint64(l.pending))[:size]
}

func widthOf(value int64) int {
	switch {
	case value >= math.MinInt8 && value <= math.MaxUint8:
		return 1
	case value >= math.MinInt16 && value <= math.MaxUint16:
		return 2
	case value >= math.MinInt32 && value <= math.MaxUint32:
		return 4
	}
	return 8
}

func (l *list) widen(width int) {
	count := len(l.data) / l.width
	l.data = append(l.data, make([]byte, count*(width-l.width))...)
	for i := count - 1; i >= 0; i-- {
		element := l.data[i*width:][:width]
		copy(element, l.data[i*l.width:][:l.width])
		clear(element[l.width:])
	}
	l.width = width
}
