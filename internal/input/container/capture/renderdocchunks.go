package capture

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
	"github.com/spvdb/spvdb/spvparse"
)

// The ids of chunks, by RenderDoc's VulkanChunk. Those below the first are its own, such as the contents of buffers.
const (
	firstCallChunk     = 1000
	unmapChunk         = 1004
	flushChunk         = 1005
	shaderModuleChunk  = 1019
	markerNameChunk    = 1092
	objectNameChunk    = 1105
	coherentWriteChunk = 1152
)

// The bits of a chunk's first word.
const (
	chunkID        = 0xffff
	chunkCallStack = 0x10000
	chunkFigures   = 0x20000 | 0x40000 | 0x80000 // a thread, a duration and a time
	chunkIsLong    = 0x100000
)

// chunkAlignment is that of chunks, and of arrays of bytes in them.
const chunkAlignment = 64

// chunkReader keeps the modules until the end, as an application names one after it has made it.
type chunkReader struct {
	*unpack.Finder
	source  *unpack.Counting
	in      *bufio.Reader
	spool   unpack.Spool
	modules []*capturedModule
	byID    map[uint64]*capturedModule
}

type capturedModule struct {
	name string
	code *io.SectionReader
	err  error
}

func readChunks(f *unpack.Finder, e *unpack.Entry, frame io.Reader) error {
	r := &chunkReader{Finder: f, source: &unpack.Counting{Reader: unpack.Sticky(frame)}, byID: map[uint64]*capturedModule{}}
	r.in = bufio.NewReaderSize(r.source, 64<<10)
	defer r.spool.Close()
	err := r.readAll()
	for _, m := range r.modules {
		var code []byte
		if m.err == nil {
			code, m.err = f.Load(m.code)
		}
		f.Found(f.Child(e, RenderDoc{}, m.name), code, m.err)
	}
	return cmp.Or(f.Halted(), err)
}

func (r *chunkReader) position() int64 { return r.source.Position - int64(r.in.Buffered()) }

func (r *chunkReader) skipTo(position int64) error {
	_, err := r.in.Discard(int(position - r.position()))
	return err
}

func aligned(position int64) int64 {
	return position + int64(unpack.Padding(uint64(position), chunkAlignment))
}

func (r *chunkReader) readAll() error {
	const mostModules = 1 << 20
	for index := 0; r.Halted() == nil; index++ {
		err := r.skipTo(aligned(r.position()))
		if err == nil {
			_, err = r.in.Peek(1)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpack.Unexpected(r.readChunk(index))
		}
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return fmt.Errorf("cut off in chunk %d", index)
		case err != nil:
			return fmt.Errorf("chunk %d: %w", index, err)
		case len(r.modules) > mostModules:
			return unpack.Unreadablef("this capture holds more than %d modules, and the rest are not read", mostModules)
		}
	}
	return nil
}

// number reads 4 or 8 bytes.
func (r *chunkReader) number(size int) (uint64, error) {
	var word [8]byte
	data, err := r.in.Peek(size)
	copy(word[:], data)
	_, _ = r.in.Discard(len(data)) // they have been peeked at
	return binary.LittleEndian.Uint64(word[:]), err
}

func (r *chunkReader) readHeader() (id uint64, size int64, err error) {
	first, err := r.number(4)
	if err != nil {
		return 0, 0, err
	}
	if first&chunkID == 0 || first&^(chunkID|chunkCallStack|chunkFigures|chunkIsLong) != 0 {
		return 0, 0, errors.New("its header makes no sense")
	}
	var frames uint64
	if first&chunkCallStack != 0 {
		if frames, err = r.number(4); err != nil {
			return 0, 0, err
		}
	}
	if err := r.skipTo(r.position() + 8*(int64(frames)+int64(bits.OnesCount64(first&chunkFigures)))); err != nil {
		return 0, 0, err
	}
	sizeBytes := 4
	if first&chunkIsLong != 0 {
		sizeBytes = 8
	}
	stated, err := r.number(sizeBytes)
	return first & chunkID, toSize(stated), err
}

func (r *chunkReader) readChunk(index int) error {
	id, size, err := r.readHeader()
	if err != nil {
		return err
	}
	end := r.position() + size
	switch {
	case id == shaderModuleChunk:
		err = r.readModule(index, size)
	case id == objectNameChunk, id == markerNameChunk:
		r.readName(size)
	case id >= firstCallChunk && id != unmapChunk && id != flushChunk && id != coherentWriteChunk:
		err = r.readInline(index, end)
	}
	if err != nil {
		return err
	}
	return r.skipTo(end)
}

func (r *chunkReader) keep(name string, code []byte, err error) *capturedModule {
	m := &capturedModule{name: name, err: err}
	if err == nil {
		m.code, m.err = r.spool.Keep(bytes.NewReader(code))
	}
	r.modules = append(r.modules, m)
	return m
}

func (r *chunkReader) readModule(index int, size int64) error {
	const otherParameters = 64 << 10
	name := fmt.Sprint("chunk", index)
	if size > r.ModuleSize+otherParameters {
		r.keep(name, nil, r.TooLarge())
		return nil
	}
	firstAligned := int(aligned(r.position()) - r.position())
	body, err := io.ReadAll(unpack.Exactly(io.LimitReader(r.in, size), size))
	if err != nil {
		return err
	}
	for at := firstAligned; at < len(body); at += chunkAlignment {
		if !unpack.HasPrefix(body[at:], unpack.ModuleMagic) {
			continue
		}
		const allocatorBytes, idBytes = 1, 8
		if length := sizeBeforePadding(body[:at], len(body)-at-allocatorBytes-idBytes); length > 0 {
			id := binary.LittleEndian.Uint64(body[at+length+allocatorBytes:])
			r.byID[id] = r.keep(fmt.Sprint("vkCreateShaderModule.", id), body[at:][:length], nil)
			return nil
		}
	}
	r.keep(name, nil, errors.New("the parameters of vkCreateShaderModule hold no SPIR-V"))
	return nil
}

// sizeBeforePadding wants codeSize and the array's own size, and returns 0 without them. Zeros can make a
// size read the same a byte later, so the earliest that fits is the one.
func sizeBeforePadding(before []byte, most int) int {
	const sizesBytes = 16
	for end := max(sizesBytes, len(before)-chunkAlignment+1); end <= len(before); end++ {
		size := binary.LittleEndian.Uint64(before[end-8:])
		if size > 0 && size%4 == 0 && size <= uint64(max(most, 0)) && size == binary.LittleEndian.Uint64(before[end-sizesBytes:]) {
			return int(size)
		}
	}
	return 0
}

// readName leaves the chunk to be skipped, which meets any error again.
func (r *chunkReader) readName(size int64) {
	body, _ := r.in.Peek(int(min(size, unpack.HeadBytes)))
	c := unpack.CursorOver(body, binary.LittleEndian)
	m, name := r.byID[c.U64()], c.Name(c.Length())
	if m != nil && c.Err == nil {
		m.name = cmp.Or(unpack.PathOf(string(name)), m.name)
	}
}

// readInline finds the code of shader objects and of pipelines with no module. Other data can start with
// the magic number, so only a whole module counts.
func (r *chunkReader) readInline(index int, end int64) error {
	for at := aligned(r.position()); at+4 <= end; at = max(at+chunkAlignment, aligned(r.position())) {
		if err := r.skipTo(at); err != nil {
			return err
		}
		if start, _ := r.in.Peek(4); string(start) != unpack.ModuleMagic { // the next skip meets any error
			continue
		}
		code, err := spvparse.ReadEmbedded(&unhurried{in: r.in, left: min(end-at, r.ModuleSize+unpack.HeadBytes)})
		name := fmt.Sprint("chunk", index)
		if err != nil && !errors.Is(err, spvparse.ErrNotModule) {
			return err
		} else if int64(len(code)) > r.ModuleSize {
			r.keep(name, nil, r.TooLarge())
		} else if _, err := spvparse.Parse(code); err == nil {
			r.keep(name, code, nil)
		}
	}
	return nil
}

// unhurried gives a word at a time, so that a reader with a buffer of its own takes no more than one too many.
type unhurried struct {
	in   *bufio.Reader
	left int64
}

func (u *unhurried) Read(p []byte) (int, error) {
	if u.left == 0 {
		return 0, io.EOF
	}
	n, err := u.in.Read(p[:min(int64(len(p)), 4, u.left)])
	u.left -= int64(n)
	return n, err
}
