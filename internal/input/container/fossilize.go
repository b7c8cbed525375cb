package container

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strconv"
)

// fossilize is the pipeline archive of Steam and Mesa.
type fossilize struct{}

const (
	fozMagic        = "\x81FOSSILIZEDB\x00\x00\x00"
	fozShaderModule = 4
	fozStored       = 1
	fozCompressed   = 2
)

type fozHeader struct {
	Tag        [24]byte
	Hash       [16]byte
	StoredSize uint32
	Format     uint32
	CRC        uint32
	Size       uint32
}

func (fossilize) name() string { return "fossilize" }

func (fossilize) matches(e *entry) bool { return e.startsWith(fozMagic) && len(e.head) > len(fozMagic) }

func (z fossilize) read(f *finder, e *entry) error {
	if version := e.head[len(fozMagic)]; version != 5 && version != 6 {
		return fmt.Errorf("it is of version %d, and spvdb reads 5 and 6", version)
	}
	in, seen := bufio.NewReader(e.reader()), map[string]bool{}
	_, err := in.Discard(len(fozMagic) + 1)
	for err == nil && f.halted() == nil {
		err = z.readEntry(f, e, in, seen)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// A cut-off last entry is normal: the game was killed. A cut-off stream around the archive is not.
		_, err = io.Copy(io.Discard, e.rest)
	}
	return errors.Join(err, f.halted())
}

func (z fossilize) readEntry(f *finder, e *entry, in *bufio.Reader, seen map[string]bool) error {
	var h fozHeader
	if err := binary.Read(in, binary.LittleEndian, &h); err != nil {
		return err
	}
	tag, err := strconv.ParseUint(string(h.Tag[:]), 16, 64)
	// A damaged size would otherwise pass for a cut-off last entry, and hide all that follows.
	sane := h.Format == fozStored && h.StoredSize == h.Size || h.Format == fozCompressed && uint64(h.StoredSize) <= 2*uint64(h.Size)+1024
	if err != nil || !sane {
		return errors.New("an entry's header makes no sense")
	}
	hash := string(h.Hash[:])
	tooLarge := int64(h.Size) > f.ModuleSize+f.ModuleSize/4+headBytes // a word takes at most five bytes
	if tag != fozShaderModule || seen[hash] || tooLarge {
		if _, err = io.CopyN(io.Discard, in, int64(h.StoredSize)); err == nil && tag == fozShaderModule && tooLarge {
			f.fail(f.child(e, z, hash), f.tooLarge())
		}
		return err
	}
	var payload bytes.Buffer
	if _, err := io.CopyN(&payload, in, int64(h.StoredSize)); err != nil {
		return err
	}
	seen[hash] = true
	data, err := h.module(f, payload.Bytes())
	f.found(f.child(e, z, hash), data, err)
	return nil
}

func (h *fozHeader) module(f *finder, payload []byte) ([]byte, error) {
	if h.CRC != 0 && crc32.ChecksumIEEE(payload) != h.CRC {
		return nil, errors.New("the entry fails its checksum")
	}
	if h.Format == fozCompressed {
		content, err := zlib.NewReader(bytes.NewReader(payload))
		if err != nil {
			return nil, err
		}
		if payload, err = io.ReadAll(io.LimitReader(expanding{content, f}, int64(h.Size)+1)); err != nil {
			return nil, err
		}
	}
	text, area, _ := bytes.Cut(payload, []byte{0})
	var description struct {
		Modules map[string]struct{ VarintOffset, VarintSize, CodeSize uint32 } `json:"shaderModules"`
	}
	if err := json.Unmarshal(text, &description); err != nil {
		return nil, fmt.Errorf("the entry's description: %w", err)
	}
	for _, m := range description.Modules {
		if len(description.Modules) == 1 && uint64(m.VarintOffset)+uint64(m.VarintSize) <= uint64(len(area)) {
			return decodeVarints(area[m.VarintOffset:][:m.VarintSize], m.CodeSize)
		}
	}
	return nil, errors.New("the entry does not describe one module within its data")
}

func decodeVarints(varints []byte, size uint32) ([]byte, error) {
	data := make([]byte, 0, min(uint64(size), 4*uint64(len(varints))))
	for len(varints) > 0 && len(data) < cap(data) {
		word, n := binary.Uvarint(varints)
		if n <= 0 || word > math.MaxUint32 {
			break
		}
		data, varints = binary.LittleEndian.AppendUint32(data, uint32(word)), varints[n:]
	}
	if len(varints) > 0 || uint64(len(data)) != uint64(size) || size == 0 {
		return nil, errors.New("the entry's words do not add up to its stated size")
	}
	return data, nil
}
