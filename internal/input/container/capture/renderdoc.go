package capture

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/pierrec/lz4/v4"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// RenderDoc is the capture of a frame: a header, and sections of which the first has the calls. It is streamed.
type RenderDoc struct{}

const (
	oldestRDC, newestRDC = 0x100, 0x102
	rdcVulkan            = 8
	rdcFrameSection      = 1
	rdcLZ4, rdcZstd      = 2, 4 // a section's flags
)

func (RenderDoc) Name() string { return "renderdoc" }

func (RenderDoc) Matches(e *unpack.Entry) bool {
	const versionAt = 8 // with the name, it is as good as the magic number, should that be damaged
	return e.StartsWith("RDOC\x00\x00\x00\x00") ||
		len(e.Head) > versionAt && unpack.HasPrefix(e.Head[versionAt:], "\x02\x01\x00\x00") && e.HasExtension(".rdc")
}

func (RenderDoc) Read(f *unpack.Finder, e *unpack.Entry) error {
	in := &fields{Counting: unpack.Counting{Reader: bufio.NewReader(e.Reader())}}
	isVulkan, err := readRDCHeader(in)
	if err != nil || !isVulkan {
		return err
	}
	var section struct {
		IsText, Kind          uint32
		Stored, Size, Version uint64
		Flags, NameBytes      uint32
	}
	readFields(in, &section)
	in.skip(uint64(section.NameBytes))
	if in.err != nil {
		return fmt.Errorf("cut off before its frame: %w", in.err)
	}
	if section.IsText != 0 || section.Kind != rdcFrameSection {
		return errors.New("its first section is not the frame")
	}
	stored := toSize(section.Stored)
	frame := unpack.Exactly(io.LimitReader(in.Reader, stored), stored)
	switch {
	case section.Flags&rdcLZ4 != 0:
		frame = f.Expanding(&rdcPieces{stored: frame, expand: (&chainedLZ4{}).expand})
	case section.Flags&rdcZstd != 0:
		frame = f.Expanding(&rdcPieces{stored: frame, expand: expandZstdPiece})
	}
	return readChunks(f, e, unpack.Exactly(frame, toSize(section.Size)))
}

// readRDCHeader goes by the driver's number or its name, so that one damaged byte does not hide a capture.
func readRDCHeader(in *fields) (isVulkan bool, err error) {
	var start struct {
		Magic           [8]byte
		Version, Length uint32
		Program         [16]byte
		Width, Height   uint16
		ThumbnailBytes  uint32
	}
	readFields(in, &start)
	if in.err == nil && (start.Version < oldestRDC || start.Version > newestRDC) {
		return false, unpack.Unreadablef("this is a RenderDoc capture of version %#x, and spvdb reads 0x100 to 0x102", start.Version)
	}
	in.skip(uint64(start.ThumbnailBytes))
	var driver struct {
		Machine uint64
		ID      uint32
	}
	readFields(in, &driver)
	rest := int64(start.Length) - in.Position
	if in.err == nil && (rest < 0 || rest > unpack.HeadBytes) {
		return false, errors.New("its header does not have its stated length")
	}
	name := in.bytes(uint64(max(rest, 0)))
	if in.err != nil {
		return false, fmt.Errorf("cut off in its header: %w", in.err)
	}
	return driver.ID == rdcVulkan || len(name) > 0 && unpack.HasPrefix(name[1:], "Vulkan\x00"), nil
}

// fields reads a stream as [unpack.Cursor] does a file.
type fields struct {
	unpack.Counting
	err error
}

func readFields[T any](in *fields, value *T) {
	if in.err == nil {
		in.err = unpack.Unexpected(binary.Read(in, binary.LittleEndian, value))
	}
}

func (in *fields) bytes(size uint64) (data []byte) {
	if in.err == nil {
		data, in.err = io.ReadAll(unpack.Exactly(io.LimitReader(in, toSize(size)), toSize(size)))
	}
	return data
}

func (in *fields) skip(size uint64) {
	if in.err == nil {
		_, err := io.CopyN(io.Discard, in, toSize(size))
		in.err = unpack.Unexpected(err)
	}
}

// toSize leaves room to add to a size that a file states.
func toSize(size uint64) int64 { return int64(min(size, 1<<60)) }

// rdcLargestPiece is four times what RenderDoc writes.
const rdcLargestPiece = 4 << 20

// rdcPieces expands a run of pieces, each after its length.
type rdcPieces struct {
	stored       io.Reader
	expand       func(piece, room []byte) ([]byte, error)
	piece, room  []byte
	unread       []byte
	piecesBefore int
}

func (r *rdcPieces) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		var size uint32
		if err := binary.Read(r.stored, binary.LittleEndian, &size); err != nil {
			return 0, err
		}
		if err := r.next(int(min(size, rdcLargestPiece+1))); err != nil {
			return 0, fmt.Errorf("compressed piece %d: %w", r.piecesBefore, unpack.Unexpected(err))
		}
		r.piecesBefore++
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *rdcPieces) next(size int) (err error) {
	if size > rdcLargestPiece {
		return errors.New("it is too long")
	}
	if r.room == nil {
		r.room = make([]byte, rdcLargestPiece)
	}
	if size > len(r.piece) {
		r.piece = make([]byte, 2*size)
	}
	if _, err := io.ReadFull(r.stored, r.piece[:size]); err != nil {
		return err
	}
	r.unread, err = r.expand(r.piece[:size], r.room)
	return err
}

// chainedLZ4 expands blocks that refer to the output of those before.
type chainedLZ4 struct{ history []byte }

func (c *chainedLZ4) expand(piece, room []byte) ([]byte, error) {
	const window = 64 << 10
	n, err := lz4.UncompressBlockWithDict(piece, room, c.history)
	if err != nil {
		return nil, errors.New("it does not expand")
	}
	stillSeen := c.history[len(c.history)-min(len(c.history), max(0, window-n)):]
	c.history = append(append(c.history[:0], stillSeen...), room[max(0, n-window):n]...)
	return room[:n], nil
}

func expandZstdPiece(piece, room []byte) ([]byte, error) {
	frame, err := unpack.OpenZstd(unpack.InMemory(piece))
	if err != nil {
		return nil, err
	}
	defer frame.Close()
	for n := 0; n < len(room); {
		more, err := frame.Read(room[n:])
		n += more
		if errors.Is(err, io.EOF) {
			return room[:n], nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, errors.New("it expands to too much")
}
