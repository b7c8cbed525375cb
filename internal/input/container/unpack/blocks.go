package unpack

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/dustin/go-humanize"
	"github.com/pierrec/lz4/v4"
)

// CheckPiece refuses a part of a file, such as a block or a shader with all its variants, that is too large to hold.
func (f *Finder) CheckPiece(size uint64) error {
	if limit := uint64(max(f.ModuleSize, DefaultLimits.ModuleSize)); size > limit {
		return Unreadablef("a part of it takes %s, and spvdb holds %s at once; raise the module size limit (--max-module-size) to read it",
			humanize.IBytes(size), humanize.IBytes(limit))
	}
	return nil
}

// Load reads a part of a file whole.
func (f *Finder) Load(part *io.SectionReader) ([]byte, error) {
	if err := f.CheckPiece(uint64(part.Size())); err != nil {
		return nil, err
	}
	data := make([]byte, part.Size())
	_, err := io.ReadFull(io.NewSectionReader(part, 0, part.Size()), data)
	return data, Unexpected(err)
}

// Unexpected is for a read that had to succeed.
func Unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// Method expands a block, which must have this size.
type Method func(f *Finder, stored []byte, size int64) ([]byte, error)

// Streamed is the method of a block that is a stream of its own.
func Streamed(open Codec) Method {
	return func(f *Finder, stored []byte, size int64) ([]byte, error) {
		if err := f.CheckPiece(uint64(size)); err != nil {
			return nil, err
		}
		data, err := f.Expand(open, stored, size)
		return data, Unexpected(err)
	}
}

var errBlockSize = errors.New("it does not expand to its stated size")

// LZ4Block is the method of a bare block, with no frame.
func LZ4Block(f *Finder, stored []byte, size int64) ([]byte, error) {
	const bestRatio = 255
	if size > bestRatio*int64(len(stored)) {
		return nil, errBlockSize
	}
	if err := f.CheckPiece(uint64(size)); err != nil {
		return nil, err
	}
	data := make([]byte, size)
	if n, err := lz4.UncompressBlock(stored, data); err != nil || int64(n) != size {
		return nil, errBlockSize
	}
	return data, f.Charge(size)
}

// joined is parts that read as one file. Each is opened when it is first needed, and only the last two are
// kept. So what nobody reads is never expanded, and memory stays small.
type joined struct {
	ends   []int64
	open   func(part int) (io.ReaderAt, error)
	recent [2]openPart
}

type openPart struct {
	index   int
	content io.ReaderAt
}

// Join takes the size of each part. Their sum must not overflow.
func Join(sizes []int64, open func(part int) (io.ReaderAt, error)) *io.SectionReader {
	j := &joined{ends: slices.Clone(sizes), open: open}
	var end int64
	for i, size := range sizes {
		end += size
		j.ends[i] = end
	}
	return io.NewSectionReader(j, 0, end)
}

// ReadAt implements [io.ReaderAt] within the bounds that [Join] sets.
func (j *joined) ReadAt(p []byte, offset int64) (done int, err error) {
	for done < len(p) {
		at := offset + int64(done)
		i := sort.Search(len(j.ends), func(i int) bool { return j.ends[i] > at })
		content, err := j.part(i)
		if err != nil {
			return done, err
		}
		var start int64
		if i > 0 {
			start = j.ends[i-1]
		}
		want := int(min(int64(len(p)-done), j.ends[i]-at))
		n, err := content.ReadAt(p[done:][:want], at-start)
		done += n
		if n < want {
			return done, Unexpected(err)
		}
	}
	return done, nil
}

func (j *joined) part(index int) (io.ReaderAt, error) {
	for _, known := range j.recent {
		if known.content != nil && known.index == index {
			return known.content, nil
		}
	}
	content, err := j.open(index)
	if err == nil {
		j.recent = [2]openPart{{index, content}, j.recent[0]}
	}
	return content, err
}

// OpenBlock is for [Join].
func (f *Finder) OpenBlock(index int, stored *io.SectionReader, size int64, expand Method) (io.ReaderAt, error) {
	data, err := f.Load(stored)
	if err == nil {
		data, err = expand(f, data, size)
	}
	if err != nil {
		return nil, fmt.Errorf("block %d: %w", index, err)
	}
	return InMemory(data), nil
}

// Forward makes a file of a stream, for a reader that never steps far back. Nothing past its last read is expanded.
func Forward(stream io.Reader, size int64) *io.SectionReader {
	return io.NewSectionReader(&forward{stream: Sticky(stream)}, 0, size)
}

type forward struct {
	stream   io.Reader
	position int64
	behind   []byte // the last bytes before position
}

func (r *forward) ReadAt(p []byte, offset int64) (int, error) {
	const kept = 2 * HeadBytes
	if offset > r.position {
		skipped, err := io.CopyN(io.Discard, r.stream, offset-r.position)
		r.position, r.behind = r.position+skipped, r.behind[:0]
		if err != nil {
			return 0, Unexpected(err)
		}
	}
	back := r.position - offset
	if back > int64(len(r.behind)) {
		return 0, fmt.Errorf("what lies at byte %d overlaps another part", offset)
	}
	old := copy(p, r.behind[len(r.behind)-int(back):])
	n, err := io.ReadFull(r.stream, p[old:])
	r.position += int64(n)
	r.behind = append(r.behind, p[old+max(0, n-kept):old+n]...)
	r.behind = slices.Delete(r.behind, 0, max(0, len(r.behind)-kept))
	return old + n, Unexpected(err)
}
