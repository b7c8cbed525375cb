package capture

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// GFXR is a recording by GFXReconstruct. They run to gigabytes, so one block is held at a time.
type GFXR struct{}

const (
	gfxrCall           = 4
	gfxrCompressedCall = 0x80000004

	gfxrLZ4  = 1
	gfxrZlib = 2
	gfxrZstd = 3

	createShaderModule = 0x1103b
	// Vulkan's calls from here on are newer than the list below, and are searched in case they take code.
	firstUnlistedCall, lastVulkanCall = 0x1131e, 0x1ffff
)

// callsWithCode is by the ids of GFXReconstruct's api_call_id.h.
var callsWithCode = map[uint32]string{
	createShaderModule: "vkCreateShaderModule",
	0x11041:            "vkCreateGraphicsPipelines",
	0x11042:            "vkCreateComputePipelines",
	0x11143:            "vkCreateRayTracingPipelinesNV",
	0x1119d:            "vkCreateRayTracingPipelinesKHR",
	0x112c7:            "vkCreateShadersEXT",
}

func (GFXR) Name() string { return "gfxr" }

func (GFXR) Matches(e *unpack.Entry) bool { return e.StartsWithWord("GFXR") }

type captureReader struct {
	*unpack.Finder
	entry       *unpack.Entry
	file        *io.SectionReader // nil for a stream
	in          *bufio.Reader
	position    int64
	compression uint32
}

func (GFXR) Read(f *unpack.Finder, e *unpack.Entry) error {
	r := captureReader{Finder: f, entry: e}
	source := e.Reader()
	if e.Random != nil {
		r.file = io.NewSectionReader(e.Random, 0, e.Size)
		source = r.file
	}
	r.in = bufio.NewReaderSize(source, 32<<10)
	if err := r.readHeader(); err != nil {
		return err
	}
	for index := 0; f.Halted() == nil; index++ {
		if _, err := r.in.Peek(1); errors.Is(err, io.EOF) {
			break
		}
		start := r.position
		err := r.readBlock(index)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("cut off in block %d, which starts at byte %d", index, start)
		} else if err != nil {
			return fmt.Errorf("block %d, at byte %d: %w", index, start, err)
		}
	}
	return f.Halted()
}

// next returns a few bytes, which last until the next read.
func (r *captureReader) next(size int) ([]byte, error) {
	data, err := r.in.Peek(size)
	if err != nil {
		return nil, err
	}
	return data, r.skip(int64(size))
}

func (r *captureReader) skip(size int64) error {
	if r.file == nil || size <= int64(r.in.Buffered()) {
		skipped, err := r.in.Discard(int(size))
		r.position += int64(skipped)
		return err
	}
	if size > r.file.Size()-r.position {
		return io.ErrUnexpectedEOF
	}
	r.position += size
	r.in.Reset(r.file)
	_, err := r.file.Seek(r.position, io.SeekStart)
	return err
}

func (r *captureReader) readHeader() error {
	const compressionKey = 1
	header, err := r.next(16)
	if err != nil {
		return fmt.Errorf("cut off in its header: %w", err)
	}
	major, options := binary.LittleEndian.Uint32(header[4:]), binary.LittleEndian.Uint32(header[12:])
	if major != 0 {
		return unpack.UnknownVersion("a GFXReconstruct capture", major, "0")
	}
	for range options {
		option, err := r.next(8)
		if err != nil {
			return fmt.Errorf("cut off in its options: %w", err)
		}
		if binary.LittleEndian.Uint32(option) == compressionKey {
			r.compression = binary.LittleEndian.Uint32(option[4:])
		}
	}
	if r.compression > gfxrZstd {
		return unpack.Unreadablef("this GFXReconstruct capture uses compression %d, which spvdb does not know", r.compression)
	}
	return nil
}

func (r *captureReader) readBlock(index int) error {
	header, err := r.next(12)
	if err != nil {
		return err
	}
	size := int64(min(binary.LittleEndian.Uint64(header), math.MaxInt))
	kind := binary.LittleEndian.Uint32(header[8:])
	if kind != gfxrCall && kind != gfxrCompressedCall {
		return r.skip(size)
	}
	callBytes := 12 // its id and thread
	if kind == gfxrCompressedCall {
		callBytes += 8
	}
	stored := size - int64(callBytes)
	if stored < 0 {
		return errors.New("it is too short for a call")
	}
	call, err := r.next(callBytes)
	if err != nil {
		return err
	}
	id, expanded := binary.LittleEndian.Uint32(call), uint64(stored)
	if kind == gfxrCompressedCall {
		expanded = binary.LittleEndian.Uint64(call[12:])
	}
	name, listed := callsWithCode[id]
	if !listed {
		if id < firstUnlistedCall || id > lastVulkanCall {
			return r.skip(stored)
		}
		name = "call"
	}
	name = fmt.Sprintf("%s.%d", name, index)

	const otherParameters = 16 << 20
	if max(expanded, uint64(stored)) > uint64(r.ModuleSize)+otherParameters {
		if err := r.skip(stored); err != nil {
			return err
		}
		r.Fail(r.Child(r.entry, GFXR{}, name), r.TooLarge())
		return nil
	}
	parameters, err := io.ReadAll(unpack.Exactly(io.LimitReader(r.in, stored), stored))
	if err != nil {
		return err
	}
	r.position += stored
	if kind == gfxrCompressedCall {
		parameters, err = r.decompress(parameters, int64(expanded))
	}
	r.report(name, id, parameters, err)
	return nil
}

func (r *captureReader) decompress(stored []byte, size int64) ([]byte, error) {
	switch r.compression {
	case gfxrZlib:
		return r.Expand(unpack.OpenZlib, stored, size)
	case gfxrZstd:
		return r.Expand(unpack.OpenZstd, stored, size)
	case gfxrLZ4:
		return unpack.LZ4Block(r.Finder, stored, size)
	}
	return nil, errors.New("it is compressed, and the header names no compression")
}

func (r *captureReader) report(name string, id uint32, parameters []byte, err error) {
	var modules [][]byte
	if err == nil {
		modules, err = capturedCode(parameters)
	}
	if err == nil && len(modules) == 0 && id == createShaderModule {
		err = errors.New("the call's parameters hold no SPIR-V")
	}
	for _, module := range modules {
		r.Found(r.Child(r.entry, GFXR{}, name), bytes.Clone(module), nil)
	}
	if err != nil {
		r.Fail(r.Child(r.entry, GFXR{}, name), err)
	}
}

// capturedCode finds each codeSize and pCode among a call's parameters. Chained structures state no
// length, so a walk would have to know every one of them.
func capturedCode(parameters []byte) (modules [][]byte, err error) {
	for at := 0; ; {
		next := bytes.Index(parameters[at:], []byte(unpack.ModuleMagic))
		if next < 0 {
			return modules, nil
		}
		at += next
		size, isCode := codeSizeBefore(parameters[:at])
		switch {
		case !isCode:
			at++
		case size > uint64(len(parameters)-at):
			return modules, fmt.Errorf("a module of %d bytes runs past the end of the call", size)
		default:
			modules = append(modules, parameters[at:][:size])
			at += int(size)
		}
	}
}

// codeSizeBefore wants a size, a pointer's attributes, perhaps its address, and its count of words or bytes.
func codeSizeBefore(before []byte) (uint64, bool) {
	const withAddress, withoutAddress = 8 + 4 + 8 + 8, 8 + 4 + 8
	for _, distance := range []int{withAddress, withoutAddress} {
		if len(before) < distance {
			continue
		}
		size := binary.LittleEndian.Uint64(before[len(before)-distance:])
		count := binary.LittleEndian.Uint64(before[len(before)-8:])
		switch count {
		case 0:
		case size:
			return size, true
		case size / 4:
			return 4 * count, true
		}
	}
	return 0, false
}
