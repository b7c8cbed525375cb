package container

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spvdb/spvdb/spvparse"
)

// executable is any file in which modules lie uncompressed at some byte offset.
type executable struct{}

func (executable) name() string { return "binary" }

func (executable) matches(e *entry) bool {
	return e.startsWith("\x7fELF", "MZ", "!<arch>\n", "\x00asm",
		"\xfe\xed\xfa\xce", "\xfe\xed\xfa\xcf", "\xce\xfa\xed\xfe", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe", "\xca\xfe\xba\xbf") // Mach-O
}

var magics = [][]byte{binary.LittleEndian.AppendUint32(nil, spvparse.Magic), binary.BigEndian.AppendUint32(nil, spvparse.Magic)}

func (x executable) read(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		const chunkBytes, overlap = 256 << 10, 3
		chunk := make([]byte, min(chunkBytes+overlap, file.Size()))
		c := carver{finder: f, parent: e, file: file}
		for start := int64(0); start < file.Size() && f.halted() == nil; start += chunkBytes {
			n, err := file.ReadAt(chunk, start)
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			for _, at := range magicOffsets(chunk[:n]) {
				if err := c.carve(x, start+int64(at)); err != nil {
					return err
				}
			}
		}
		return f.halted()
	})
}

func magicOffsets(chunk []byte) (offsets []int) {
	for _, magic := range magics {
		for at := 0; ; at++ {
			i := bytes.Index(chunk[at:], magic)
			if i < 0 {
				break
			}
			at += i
			offsets = append(offsets, at)
		}
	}
	slices.Sort(offsets)
	return offsets
}

type carver struct {
	*finder
	parent *entry
	file   *io.SectionReader
	end    int64 // of the last whole module
	wasted int64 // read for what turned out not to be one
}

func (c *carver) carve(holder format, offset int64) error {
	if offset < c.end {
		return nil
	}
	source := &counting{Reader: io.NewSectionReader(c.file, offset, c.ModuleSize+headBytes)}
	data, err := spvparse.ReadEmbedded(source)
	if err != nil && !errors.Is(err, spvparse.ErrNotModule) {
		return err
	}
	if err == nil {
		c.found(c.child(c.parent, holder, fmt.Sprintf("%#x", offset)), data, nil)
		if _, err = spvparse.Parse(data); err == nil {
			c.end = offset + int64(len(data))
			return nil
		}
	}
	// A whole module may lie within the reach of a broken one, so the search goes on from here.
	const slack = 64 << 20
	if c.wasted += max(0, source.position-headBytes); c.wasted > 4*c.file.Size()+slack {
		return errors.New("it holds too many broken modules to search")
	}
	return nil
}
