package container

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// embeddable is a format that can lie at any offset of a binary. Its read then gets an entry with
// an [embedding].
type embeddable interface {
	format
	// marks are what a search looks for: two bytes or more.
	marks() []string
	// locate tells a real instance from a stray mark, at which c stands. Code that only tests
	// for a magic number holds it too, and must cause no error.
	locate(c *cursor) (span, bool)
}

// span is where something lies in a binary.
type span struct {
	start int64
	end   int64 // 0 when only reading tells
	// archive has its members named as if it were the whole file, and not by its offset.
	archive bool
}

// embedding ties an entry to the binary in which it was found.
type embedding struct {
	host *io.SectionReader
	span
	used int64 // bytes from its start that are not to be searched again; a reader may set it
}

func offsetName(offset int64) string { return fmt.Sprintf("%#x", offset) }

// place is what a search found.
type place struct {
	span
	holder embeddable
}

type mark struct {
	text   string
	holder embeddable
}

// markIndex lets one pass find every mark.
type markIndex struct {
	opens [1 << 16]bool // by the first two bytes
	marks []mark
}

var allMarks = sync.OnceValue(func() *markIndex {
	index := &markIndex{}
	for _, candidate := range formats {
		holder, ok := candidate.(embeddable)
		if !ok {
			continue
		}
		for _, text := range holder.marks() {
			index.opens[binary.LittleEndian.Uint16([]byte(text))] = true
			index.marks = append(index.marks, mark{text, holder})
		}
	}
	return index
})

// next returns the first position from at on where a mark may start, or len(data).
func (x *markIndex) next(data []byte, at int) int {
	opens := &x.opens
	for ; at+8 <= len(data); at += 7 { // every byte of every library comes through here
		w := binary.LittleEndian.Uint64(data[at:])
		if opens[uint16(w)] || opens[uint16(w>>8)] || opens[uint16(w>>16)] || opens[uint16(w>>24)] ||
			opens[uint16(w>>32)] || opens[uint16(w>>40)] || opens[uint16(w>>48)] {
			break
		}
	}
	for ; at+2 <= len(data); at++ {
		if opens[binary.LittleEndian.Uint16(data[at:])] {
			return at
		}
	}
	return len(data)
}

const (
	chunkBytes  = 256 << 10
	longestMark = 8
	mostPlaces  = 4 << 20
)

var chunks = sync.Pool{New: func() any { return new([chunkBytes + longestMark]byte) }}

var errTooManyMarks = errors.New("it holds too many broken modules to search")

// rationed bounds how often a binary is read over, as each false start may run to its end.
type rationed struct {
	file io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left < 0 {
		return 0, errTooManyMarks
	}
	n, err := r.file.ReadAt(p, offset)
	r.left -= int64(n)
	return n, err
}

// search is the hunt through one binary.
type search struct {
	ration *rationed
	file   *io.SectionReader
	places []place // in order
}

func newSearch(file *io.SectionReader) (*search, error) {
	const passes, slack = 32, 64 << 20
	s := &search{ration: &rationed{file, passes*file.Size() + slack}}
	s.file = io.NewSectionReader(s.ration, 0, file.Size())
	chunk := chunks.Get().(*[chunkBytes + longestMark]byte)
	defer chunks.Put(chunk)
	for start := int64(0); start < file.Size(); start += chunkBytes {
		n, err := file.ReadAt(chunk[:], start)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		s.locateIn(chunk[:n], start)
		if len(s.places) > mostPlaces || s.ration.left < 0 {
			return nil, errTooManyMarks
		}
	}
	// A zip is known by its end, so the places did not come in order.
	slices.SortStableFunc(s.places, func(a, b place) int { return cmp.Compare(a.start, b.start) })
	s.places = slices.Compact(s.places)
	return s, nil
}

func (s *search) locateIn(chunk []byte, start int64) {
	index := allMarks()
	var probe cursor
	for at := index.next(chunk, 0); at < min(len(chunk), chunkBytes); at = index.next(chunk, at+1) {
		for _, m := range index.marks {
			if m.text[0] != chunk[at] || !hasPrefix(chunk[at:], m.text) {
				continue
			}
			probe = cursor{
				file: s.file, order: binary.LittleEndian, at: start + int64(at), end: s.file.Size(),
				window: chunk, windowAt: start,
			}
			if where, ok := m.holder.locate(&probe); ok {
				s.places = append(s.places, place{where, m.holder})
			}
		}
	}
}

// read reads each place that does not lie inside an earlier one.
func (s *search) read(f *finder, parent *entry) error {
	var archiveErr error // an archive has no path of its own to fail under
	var end int64
	for i, p := range s.places {
		if f.halted() != nil {
			break
		}
		if s.ration.left < 0 {
			return errTooManyMarks
		}
		if p.start < end {
			continue
		}
		e := s.entryAt(f, parent, p)
		err := f.open(p.holder, e)
		end = max(p.end, p.start+e.embedded.used)
		if !p.archive {
			if err != nil {
				f.fail(e, err)
			}
			continue
		}
		archiveErr = cmp.Or(archiveErr, err)
		_, searched := slices.BinarySearchFunc(s.places[i:], end, func(p place, at int64) int {
			return cmp.Compare(p.start, at)
		})
		if err == nil && !searched && s.readAppended(f, parent, end) {
			break
		}
	}
	return cmp.Or(f.halted(), archiveErr)
}

func (s *search) entryAt(f *finder, parent *entry, p place) *entry {
	e := &entry{name: parent.name, member: parent.member, container: parent.container, depth: parent.depth}
	_, isModule := p.holder.(rawModule)
	namedByArray := isModule && len(s.places) == 1 && parent.container == (sourceCode{}).name()
	if !p.archive && !namedByArray {
		e = f.child(parent, executable{}, offsetName(p.start))
	}
	e.incidental = parent.incidental || !p.archive
	e.setContent(io.NewSectionReader(s.file, p.start, cmp.Or(p.end, s.file.Size())-p.start))
	e.embedded = &embedding{host: s.file, span: p.span}
	return e
}

// readAppended reads what follows an archive, if it is a file of a form that no search finds.
func (s *search) readAppended(f *finder, parent *entry, start int64) bool {
	rest := &entry{}
	rest.setContent(io.NewSectionReader(s.file, start, s.file.Size()-start))
	if rest.readHead() != nil {
		return false
	}
	switch formatOf(rest).(type) {
	case nil, unknownWrapper, executable:
		return false
	}
	e := f.child(parent, executable{}, offsetName(start))
	e.setContent(io.NewSectionReader(s.file, start, rest.size))
	e.incidental = true
	f.examine(e)
	return true
}
