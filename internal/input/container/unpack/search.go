package unpack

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
	Format
	// Marks are what a search looks for: two bytes or more.
	Marks() []string
	// Locate tells a real instance from a stray mark, at which c stands. Code that only tests
	// for a magic number holds it too, and must cause no error.
	Locate(c *Cursor) (Span, bool)
}

// Span is where something lies in a binary.
type Span struct {
	Start int64
	End   int64 // 0 when only reading tells
	// Archive has its members named as if it were the whole file, and not by its offset.
	Archive bool
}

// embedding ties an entry to the binary in which it was found.
type embedding struct {
	Host *io.SectionReader
	Span
	Used int64 // bytes from its start that are not to be searched again; a reader may set it
}

func OffsetName(offset int64) string { return fmt.Sprintf("%#x", offset) }

// Place is what a search found.
type Place struct {
	Span
	Holder embeddable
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
		for _, text := range holder.Marks() {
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

// Search is the hunt through one binary.
type Search struct {
	ration *rationed
	File   *io.SectionReader
	Places []Place // in order
}

func NewSearch(file *io.SectionReader) (*Search, error) {
	const passes, slack = 32, 64 << 20
	s := &Search{ration: &rationed{file, passes*file.Size() + slack}}
	s.File = io.NewSectionReader(s.ration, 0, file.Size())
	chunk := chunks.Get().(*[chunkBytes + longestMark]byte)
	defer chunks.Put(chunk)
	for start := int64(0); start < file.Size(); start += chunkBytes {
		n, err := file.ReadAt(chunk[:], start)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		s.LocateIn(chunk[:n], start)
		if len(s.Places) > mostPlaces || s.ration.left < 0 {
			return nil, errTooManyMarks
		}
	}
	// A zip is known by its end, so the places did not come in order.
	slices.SortStableFunc(s.Places, func(a, b Place) int { return cmp.Compare(a.Start, b.Start) })
	s.Places = slices.Compact(s.Places)
	return s, nil
}

func (s *Search) LocateIn(chunk []byte, start int64) {
	index := allMarks()
	var probe Cursor
	for at := index.next(chunk, 0); at < min(len(chunk), chunkBytes); at = index.next(chunk, at+1) {
		for _, m := range index.marks {
			if m.text[0] != chunk[at] || !HasPrefix(chunk[at:], m.text) {
				continue
			}
			probe = Cursor{
				File: s.File, Order: binary.LittleEndian, At: start + int64(at), End: s.File.Size(),
				window: chunk, windowAt: start,
			}
			if where, ok := m.holder.Locate(&probe); ok {
				s.Places = append(s.Places, Place{where, m.holder})
			}
		}
	}
}

// Read reads each place that does not lie inside an earlier one.
func (s *Search) Read(f *Finder, parent *Entry) error {
	var archiveErr error // an archive has no path of its own to fail under
	var end int64
	for i, p := range s.Places {
		if f.Halted() != nil {
			break
		}
		if s.ration.left < 0 {
			return errTooManyMarks
		}
		if p.Start < end {
			continue
		}
		e := s.entryAt(f, parent, p)
		err := f.open(p.Holder, e)
		end = max(p.End, p.Start+e.Embedded.Used)
		if !p.Archive {
			if err != nil {
				f.Fail(e, err)
			}
			continue
		}
		archiveErr = cmp.Or(archiveErr, err)
		_, searched := slices.BinarySearchFunc(s.Places[i:], end, func(p Place, at int64) int {
			return cmp.Compare(p.Start, at)
		})
		if err == nil && !searched && s.readAppended(f, parent, end) {
			break
		}
	}
	return cmp.Or(f.Halted(), archiveErr)
}

func (s *Search) entryAt(f *Finder, parent *Entry, p Place) *Entry {
	e := &Entry{Name: parent.Name, Member: parent.Member, Container: parent.Container, depth: parent.depth}
	_, isModule := p.Holder.(RawModule)
	namedByArray := isModule && len(s.Places) == 1 && parent.Container == (SourceCode{}).Name()
	if !p.Archive && !namedByArray {
		e = f.Child(parent, Executable{}, OffsetName(p.Start))
	}
	e.Incidental = parent.Incidental || !p.Archive
	e.SetContent(io.NewSectionReader(s.File, p.Start, cmp.Or(p.End, s.File.Size())-p.Start))
	e.Embedded = &embedding{Host: s.File, Span: p.Span}
	return e
}

// readAppended reads what follows an archive, if it is a file of a form that no search finds.
func (s *Search) readAppended(f *Finder, parent *Entry, start int64) bool {
	rest := &Entry{}
	rest.SetContent(io.NewSectionReader(s.File, start, s.File.Size()-start))
	if rest.ReadHead() != nil {
		return false
	}
	if holder := FormatOf(rest); holder == nil || isSearched(holder) {
		return false
	}
	e := f.Child(parent, Executable{}, OffsetName(start))
	e.SetContent(io.NewSectionReader(s.File, start, rest.Size))
	e.Incidental = true
	f.Examine(e)
	return true
}
