package capture

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"

	"github.com/spvdb/spvdb/internal/base/pattern"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Fossilize is the pipeline archive of Steam. Mesa and Proton keep other things in the same container.
type Fossilize struct{}

const (
	fozMagic      = "\x81FOSSILIZEDB\x00\x00\x00"
	fozStored     = 1
	fozCompressed = 2
	fozKeyBytes   = 40
	fozHashDigits = 16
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

func (Fossilize) Name() string { return "fossilize" }

func (Fossilize) Matches(e *unpack.Entry) bool {
	if len(e.Head) <= len(fozMagic) {
		return e.HasExtension(".foz") && unpack.HasPrefix([]byte(fozMagic), string(e.Head))
	}
	return e.StartsWith(fozMagic)
}

func (Fossilize) Read(f *unpack.Finder, e *unpack.Entry) error {
	if len(e.Head) <= len(fozMagic) {
		return nil // the game was killed before its first entry
	}
	version, entries := e.Head[len(fozMagic)], e.Head[len(fozMagic)+1:]
	if len(entries) >= fozKeyBytes && hexDigits().Match(entries[:fozKeyBytes]) && fozDigestKey().Match(entries[:22]) {
		return nil
	}
	if err := checkFozVersion(uint32(version)); err != nil {
		return err
	}
	a := NewFozArchive(f, e)
	a.in = bufio.NewReader(e.Reader())
	if len(entries) > fozEntryBytes && unpack.HasPrefix(entries[fozEntryBytes:], "\n{") {
		a.newline = 1
	}
	err := a.skip(int64(len(fozMagic) + 1))
	for err == nil && f.Halted() == nil {
		if err = a.readEntry(); err == nil {
			err = a.skip(a.newline)
		}
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		// A cut-off last entry is normal: the game was killed. A cut-off stream around the archive is not.
		_, err = io.Copy(io.Discard, e.Rest)
	}
	return errors.Join(a.damage, err, f.Halted())
}

func describesPipelines(t unpack.RecordTag) bool {
	switch t {
	case unpack.ApplicationInfo, unpack.SetLayout, unpack.PipelineLayout, unpack.RenderPass, unpack.GraphicsPipeline, unpack.ComputePipeline, unpack.RayTracingPipeline:
		return true
	}
	return false
}

func checkFozVersion(version uint32) error {
	if version != 5 && version != 6 {
		return unpack.UnknownVersion("a Fossilize archive", version, "5 and 6")
	}
	return nil
}

type fozKey struct {
	tag  unpack.RecordTag
	hash string
}

type fozHeader struct {
	fozKey
	storedSize, format, crc, size uint32
}

func ParseFozKey(digits []byte) (key fozKey, ok bool) {
	if len(digits) != fozKeyBytes || digits[0] != '0' || !fozOwnKey().Match(digits) {
		return key, false
	}
	const tagDigits = fozKeyBytes - fozHashDigits
	tag, _ := strconv.ParseUint(string(digits[:tagDigits]), 16, 8) // the pattern has checked it
	return fozKey{unpack.RecordTag(tag), string(digits[tagDigits:])}, true
}

func parseFozHeader(data []byte) (h fozHeader, ok bool) {
	if h.fozKey, ok = ParseFozKey(data[:fozKeyBytes]); !ok {
		return h, false
	}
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
	*unpack.Finder
	entry    *unpack.Entry
	in       *bufio.Reader
	position int64
	seen     map[fozKey]bool
	damage   error // the first header that made no sense
	newline  int64 // 1 in the .txt form, which has one on each side of a payload
}

func NewFozArchive(f *unpack.Finder, e *unpack.Entry) *fozArchive {
	return &fozArchive{Finder: f, entry: e, seen: map[fozKey]bool{}}
}

func (a *fozArchive) wants(tag unpack.RecordTag) bool {
	return tag == unpack.ShaderModule || a.Records && describesPipelines(tag)
}

// longestPayload allows for five bytes a word.
func (a *fozArchive) longestPayload() int64 { return a.ModuleSize + a.ModuleSize/4 + unpack.HeadBytes }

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
			return h, a.skip(fozEntryBytes + a.newline)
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
	if !a.wants(h.tag) || a.seen[h.fozKey] || h.size <= fozLongestSidePayload {
		return a.skip(int64(h.storedSize))
	}
	if int64(h.size) > a.longestPayload() {
		if err := a.skip(int64(h.storedSize)); err != nil {
			return err
		}
		a.report(h.fozKey, nil, a.TooLarge())
		return nil
	}
	var stored bytes.Buffer
	if _, err := io.CopyN(&stored, a.in, int64(h.storedSize)); err != nil {
		return err
	}
	a.position += int64(h.storedSize)
	payload, err := a.payload(h, stored.Bytes())
	a.report(h.fozKey, payload, err)
	return nil
}

func (a *fozArchive) report(key fozKey, payload []byte, err error) {
	a.seen[key] = true
	if key.tag != unpack.ShaderModule {
		a.Emit(a.entry, unpack.Found{Hash: key.hash, Record: &unpack.Record{Tag: key.tag, Payload: payload, Err: err}})
		return
	}
	var module []byte
	if err == nil {
		module, err = fozModule(payload)
	}
	a.reportModule(key.hash, module, err)
}

func (a *fozArchive) reportModule(hash string, module []byte, err error) {
	child := a.Child(a.entry, Fossilize{}, hash)
	child.Hash = hash
	a.Found(child, module, err)
}

func (a *fozArchive) payload(h fozHeader, stored []byte) ([]byte, error) {
	if h.crc != 0 && crc32.ChecksumIEEE(stored) != h.crc {
		return nil, errors.New("the entry fails its checksum")
	}
	if h.format == fozStored {
		return stored, nil
	}
	return a.Expand(unpack.OpenZlib, stored, int64(h.size))
}

// ReadZipMember takes an entry of Fossilize's zip database, which is named by its key.
func (a *fozArchive) ReadZipMember(key fozKey, member *zip.File) {
	if !a.wants(key.tag) || a.seen[key] || member.UncompressedSize64 <= fozLongestSidePayload {
		return
	}
	content, err := member.Open()
	if err != nil {
		a.report(key, nil, err)
		return
	}
	defer content.Close()
	payload, err := a.readPayload(a.Expanding(content))
	a.report(key, payload, err)
}
