package container

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/pattern"
)

// RecordTag says what an entry of a Fossilize archive describes.
type RecordTag int

// The tags of Fossilize's entries.
const (
	ApplicationInfo    RecordTag = 0
	SetLayout          RecordTag = 2
	PipelineLayout     RecordTag = 3
	shaderModule       RecordTag = 4
	RenderPass         RecordTag = 5
	GraphicsPipeline   RecordTag = 6
	ComputePipeline    RecordTag = 7
	RayTracingPipeline RecordTag = 9
)

func (t RecordTag) describesPipelines() bool {
	switch t {
	case ApplicationInfo, SetLayout, PipelineLayout, RenderPass, GraphicsPipeline, ComputePipeline, RayTracingPipeline:
		return true
	}
	return false
}

// Record is an entry of a Fossilize archive that is not a module.
type Record struct {
	Tag     RecordTag
	Payload []byte // JSON; nil with Err
	Err     error
}

// fossilize is the pipeline archive of Steam. Mesa and Proton keep other things in the same container.
type fossilize struct{}

const (
	fozMagic      = "\x81FOSSILIZEDB\x00\x00\x00"
	fozStored     = 1
	fozCompressed = 2
	fozKeyBytes   = 40
	fozEntryBytes = fozKeyBytes + 16
	// Side files hold nothing, a time or a module identifier under each key. Any JSON is longer.
	fozLongestSidePayload = 48
)

var (
	fozOwnKey = pattern.Lazy(`^0{22}[[:xdigit:]]{18}$`)
	// A digest fills the digits that Fossilize leaves zero. One stray digit there is damage.
	fozDigestKey = pattern.Lazy(`^(0*[1-9a-fA-F]){4}`)
	hexDigits    = pattern.Lazy(`^[[:xdigit:]]+$`)
)

func (fossilize) name() string { return "fossilize" }

func (fossilize) matches(e *entry) bool { return e.startsWith(fozMagic) && len(e.head) > len(fozMagic) }

func (fossilize) read(f *finder, e *entry) error {
	version, entries := e.head[len(fozMagic)], e.head[len(fozMagic)+1:]
	if len(entries) >= fozKeyBytes && hexDigits().Match(entries[:fozKeyBytes]) && fozDigestKey().Match(entries[:22]) {
		return nil
	}
	if version != 5 && version != 6 {
		return unknownVersion("a Fossilize archive", uint32(version), "5 and 6")
	}
	a := fozArchive{finder: f, entry: e, in: bufio.NewReader(e.reader()), seen: map[fozKey]bool{}}
	err := a.skip(int64(len(fozMagic) + 1))
	for err == nil && f.halted() == nil {
		err = a.readEntry()
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// A cut-off last entry is normal: the game was killed. A cut-off stream around the archive is not.
		_, err = io.Copy(io.Discard, e.rest)
	}
	return errors.Join(a.damage, err, f.halted())
}

type fozKey struct {
	tag  RecordTag
	hash string
}

type fozHeader struct {
	fozKey
	storedSize, format, crc, size uint32
}

func parseFozHeader(data []byte) (h fozHeader, ok bool) {
	if data[0] != '0' || !fozOwnKey().Match(data[:fozKeyBytes]) {
		return h, false
	}
	tag, _ := strconv.ParseUint(string(data[:24]), 16, 8) // the pattern has checked it
	h.fozKey = fozKey{RecordTag(tag), string(data[24:fozKeyBytes])}
	for i, field := range []*uint32{&h.storedSize, &h.format, &h.crc, &h.size} {
		*field = binary.LittleEndian.Uint32(data[fozKeyBytes+4*i:])
	}
	// A damaged size would otherwise pass for a cut-off last entry, and hide all that follows.
	if h.format == fozCompressed {
		return h, uint64(h.storedSize) <= 2*uint64(h.size)+1024
	}
	return h, h.format == fozStored && h.storedSize == h.size
}

type fozArchive struct {
	*finder
	entry    *entry
	in       *bufio.Reader
	position int64
	seen     map[fozKey]bool
	damage   error // the first header that made no sense
}

func (a *fozArchive) skip(size int64) error {
	skipped, err := io.CopyN(io.Discard, a.in, size)
	a.position += skipped
	return err
}

// nextHeader passes over damage, as a header is easy to know again.
func (a *fozArchive) nextHeader() (fozHeader, error) {
	for {
		data, err := a.in.Peek(fozEntryBytes)
		if err != nil {
			return fozHeader{}, err
		}
		h, ok := parseFozHeader(data)
		if ok {
			return h, a.skip(fozEntryBytes)
		}
		if a.damage == nil {
			a.damage = fmt.Errorf("the header of the entry at byte %d makes no sense", a.position)
		}
		_, _ = a.in.Discard(1) // it has been peeked at
		a.position++
	}
}

func (a *fozArchive) readEntry() error {
	h, err := a.nextHeader()
	if err != nil {
		return err
	}
	wanted := h.tag == shaderModule || a.Records && h.tag.describesPipelines()
	if !wanted || a.seen[h.fozKey] || h.size <= fozLongestSidePayload {
		return a.skip(int64(h.storedSize))
	}
	if int64(h.size) > a.ModuleSize+a.ModuleSize/4+headBytes { // a word takes at most five bytes
		if err := a.skip(int64(h.storedSize)); err != nil {
			return err
		}
		a.report(h, nil, a.tooLarge())
		return nil
	}
	var stored bytes.Buffer
	if _, err := io.CopyN(&stored, a.in, int64(h.storedSize)); err != nil {
		return err
	}
	a.position += int64(h.storedSize)
	payload, err := a.payload(h, stored.Bytes())
	a.report(h, payload, err)
	return nil
}

func (a *fozArchive) report(h fozHeader, payload []byte, err error) {
	a.seen[h.fozKey] = true
	if h.tag != shaderModule {
		a.emit(a.entry, Found{Hash: h.hash, Record: &Record{Tag: h.tag, Payload: payload, Err: err}})
		return
	}
	var module []byte
	if err == nil {
		module, err = fozModule(payload)
	}
	child := a.child(a.entry, fossilize{}, h.hash)
	child.hash = h.hash
	a.found(child, module, err)
}

func (a *fozArchive) payload(h fozHeader, stored []byte) ([]byte, error) {
	if h.crc != 0 && crc32.ChecksumIEEE(stored) != h.crc {
		return nil, errors.New("the entry fails its checksum")
	}
	if h.format == fozStored {
		return stored, nil
	}
	return a.expand(openZlib, stored, int64(h.size))
}

func fozModule(payload []byte) ([]byte, error) {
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
