package columnar

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// dictionary numbers the distinct values of a column in one row group: all numbers, or all text.
type dictionary struct {
	plain []byte // the values, in Parquet's plain encoding
	size  int32

	// Most numbers are small, and are found by position. The slice holds an index plus one.
	small   []int32
	numbers map[uint64]int32
	texts   map[string]int32
}

const (
	smallNumbers = 1 << 14
	// entryBytes is about what a map takes for a value.
	entryBytes = 32
	// longestBound keeps whole source files out of a file's footer.
	longestBound = 256
)

func (d *dictionary) memory() int { return len(d.plain) + entryBytes*(len(d.numbers)+len(d.texts)) }

// ofNumber returns the index of an int64 or a float64 with these bits.
func (d *dictionary) ofNumber(bits uint64) int32 {
	if bits < uint64(len(d.small)) && d.small[bits] != 0 {
		return d.small[bits] - 1
	}
	if index, found := d.numbers[bits]; found {
		return index
	}
	if bits < smallNumbers {
		missing := max(int(bits)+1-len(d.small), 0)
		d.small = append(d.small, make([]int32, missing)...)
		d.small[bits] = d.size + 1
	} else {
		if d.numbers == nil {
			d.numbers = map[uint64]int32{}
		}
		d.numbers[bits] = d.size
	}
	d.plain = binary.LittleEndian.AppendUint64(d.plain, bits)
	d.size++
	return d.size - 1
}

func (d *dictionary) ofText(s string) int32 {
	if index, found := d.texts[s]; found {
		return index
	}
	if d.texts == nil {
		d.texts = map[string]int32{}
	}
	d.texts[strings.Clone(s)] = d.size
	d.plain = binary.LittleEndian.AppendUint32(d.plain, uint32(len(s)))
	d.plain = append(d.plain, s...)
	d.size++
	return d.size - 1
}

// reset empties the dictionary, and keeps its room.
func (d *dictionary) reset() {
	d.plain, d.size = d.plain[:0], 0
	clear(d.small)
	clear(d.numbers)
	clear(d.texts)
}

// bounds returns the least and the greatest value as statistics hold them, or nil for none.
// Doubles have none, since readers disagree on how to order their zeros and NaNs.
func (d *dictionary) bounds(typ Type) (least, greatest []byte) {
	switch {
	case d.size == 0 || typ == Double:
		return nil, nil
	case typ == Int64:
		var numbers []int64
		for value := range slices.Chunk(d.plain, 8) {
			numbers = append(numbers, int64(binary.LittleEndian.Uint64(value)))
		}
		encode := func(n int64) []byte { return binary.LittleEndian.AppendUint64(nil, uint64(n)) }
		return encode(slices.Min(numbers)), encode(slices.Max(numbers))
	}
	texts := slices.Collect(maps.Keys(d.texts))
	first, last := slices.Min(texts), slices.Max(texts)
	if first == "" || max(len(first), len(last)) > longestBound { // an empty bound reads as a missing one
		return nil, nil
	}
	return []byte(first), []byte(last)
}
