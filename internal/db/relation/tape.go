package relation

import "encoding/binary"

// Recorder writes cells one after another in a few bytes each, for another core to read in the
// same order. What it has recorded keeps no module alive, and the collector need not scan it.
type Recorder struct{ data []byte }

// A recorded cell starts with a byte. One below smallestTag is the integer itself, and any other
// is smallestTag plus the kind. A number follows in 8 bytes, and text after its length in 4.
const smallestTag = 0xf8

// Record appends cells.
func (r *Recorder) Record(cells []Cell) {
	data := r.data
	for _, c := range cells {
		if c.kind == IntegerKind && uint64(c.bits) < smallestTag {
			data = append(data, byte(c.bits))
			continue
		}
		data = append(data, smallestTag+byte(c.kind))
		switch c.kind {
		case IntegerKind, RealKind:
			data = binary.LittleEndian.AppendUint64(data, uint64(c.bits))
		case TextKind, BlobKind:
			data = binary.LittleEndian.AppendUint32(data, uint32(len(c.text)))
			data = append(data, c.text...)
		}
	}
	r.data = data
}

// Take returns what was recorded, and starts afresh.
func (r *Recorder) Take() Tape {
	const mostToKeep = 4 << 20
	tape := Tape{string(r.data)}
	r.data = r.data[:0]
	if cap(r.data) > mostToKeep {
		r.data = nil
	}
	return tape
}

// Tape is recorded cells that have not been played yet.
type Tape struct{ data string }

// Play fills cells with the next ones. Their text is part of the tape: clone any that is to be kept.
func (t *Tape) Play(cells []Cell) {
	data := t.data
	for i := range cells {
		tag := data[0]
		data = data[1:]
		if tag < smallestTag {
			cells[i] = IntCell(int64(tag))
			continue
		}
		c := Cell{kind: Kind(tag - smallestTag)}
		switch c.kind {
		case IntegerKind, RealKind:
			c.bits, data = int64(binary.LittleEndian.Uint64([]byte(data[:8]))), data[8:]
		case TextKind, BlobKind:
			end := 4 + int(binary.LittleEndian.Uint32([]byte(data[:4])))
			c.text, data = data[4:end], data[end:]
		}
		cells[i] = c
	}
	t.data = data
}
