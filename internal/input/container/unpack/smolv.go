package unpack

import (
	"errors"
	"fmt"
	"io"

	"github.com/spvdb/spvdb/internal/input/smolv"
)

// SMOLVModule is one module in the SMOL-V encoding.
type SMOLVModule struct{}

func (SMOLVModule) Name() string { return "smol-v" }

func (SMOLVModule) Matches(e *Entry) bool {
	return e.StartsWithWord(smolv.Magic) || string(e.Head) == smolv.Magic
}

func (SMOLVModule) Marks() []string { return []string{smolv.Magic} }

func (SMOLVModule) Locate(c *Cursor) (Span, bool) {
	return Span{Start: c.At}, smolv.Plausible(c.Peek(smolv.HeaderBytes))
}

func (s SMOLVModule) Read(f *Finder, e *Entry) error {
	data, err := f.DecodeSMOLV(e.Reader(), e.Embedded == nil)
	if err != nil {
		return err
	}
	f.Found(f.OnlyChild(e, s, "module"), data, nil)
	return nil
}

// DecodeSMOLV reads the stream that r starts with. whole says that nothing follows it.
func (f *Finder) DecodeSMOLV(r io.Reader, whole bool) ([]byte, error) {
	header, err := io.ReadAll(io.LimitReader(r, smolv.HeaderBytes))
	if err != nil {
		return nil, err
	}
	size, err := smolv.DecodedSize(header)
	if newer, ok := errors.AsType[smolv.VersionError](err); ok {
		return nil, UnknownVersion("SMOL-V", uint32(newer), "0 and 1")
	} else if err != nil {
		return nil, fmt.Errorf("SMOL-V: %w", err)
	}
	if size > f.ModuleSize {
		return nil, f.TooLarge()
	}
	body, err := io.ReadAll(io.LimitReader(r, 2*size+1)) // a word takes at most five bytes
	if err != nil {
		return nil, err
	}
	data, err := smolv.Decode(append(header, body...), whole)
	if err != nil {
		return nil, fmt.Errorf("SMOL-V: %w", err)
	}
	return data, f.Charge(size)
}
