package container

import (
	"errors"
	"fmt"
	"io"

	"github.com/spvdb/spvdb/internal/input/smolv"
)

// smolvModule is one module in the SMOL-V encoding.
type smolvModule struct{}

func (smolvModule) name() string { return "smol-v" }

func (smolvModule) matches(e *entry) bool {
	return e.startsWithWord(smolv.Magic) || string(e.head) == smolv.Magic
}

func (smolvModule) marks() []string { return []string{smolv.Magic} }

func (smolvModule) locate(c *cursor) (span, bool) {
	return span{start: c.at}, smolv.Plausible(c.peek(smolv.HeaderBytes))
}

func (s smolvModule) read(f *finder, e *entry) error {
	data, err := f.decodeSMOLV(e.reader(), e.embedded == nil)
	if err != nil {
		return err
	}
	f.found(f.onlyChild(e, s, "module"), data, nil)
	return nil
}

// decodeSMOLV reads the stream that r starts with. whole says that nothing follows it.
func (f *finder) decodeSMOLV(r io.Reader, whole bool) ([]byte, error) {
	header, err := io.ReadAll(io.LimitReader(r, smolv.HeaderBytes))
	if err != nil {
		return nil, err
	}
	size, err := smolv.DecodedSize(header)
	if newer, ok := errors.AsType[smolv.VersionError](err); ok {
		return nil, unknownVersion("SMOL-V", uint32(newer), "0 and 1")
	} else if err != nil {
		return nil, fmt.Errorf("SMOL-V: %w", err)
	}
	if size > f.ModuleSize {
		return nil, f.tooLarge()
	}
	body, err := io.ReadAll(io.LimitReader(r, 2*size+1)) // a word takes at most five bytes
	if err != nil {
		return nil, err
	}
	data, err := smolv.Decode(append(header, body...), whole)
	if err != nil {
		return nil, fmt.Errorf("SMOL-V: %w", err)
	}
	return data, f.charge(size)
}
