package container

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/spvparse"
)

// rawModule is SPIR-V as it is, in either byte order.
type rawModule struct{}

// shortestModule is a header, a capability and a memory model.
const shortestModule = 40

var moduleMagic = string(binary.LittleEndian.AppendUint32(nil, spvparse.Magic))

func (rawModule) name() string { return "SPIR-V" }

func (rawModule) matches(e *entry) bool { return spvparse.ByteOrder(e.head) != nil }

func (rawModule) marks() []string {
	return []string{moduleMagic, string(binary.BigEndian.AppendUint32(nil, spvparse.Magic))}
}

// locate wants the version's outer bytes, which are zero in either order.
func (rawModule) locate(c *cursor) (span, bool) {
	start := c.peek(8)
	return span{start: c.at}, len(start) == 8 && start[4] == 0 && start[7] == 0
}

func (rawModule) read(f *finder, e *entry) error {
	if e.embedded == nil {
		f.module(e)
		return nil
	}
	data, err := spvparse.ReadEmbedded(io.LimitReader(e.reader(), f.ModuleSize+headBytes))
	if errors.Is(err, spvparse.ErrNotModule) {
		return nil
	} else if err != nil {
		return err
	}
	f.found(e, data, nil)
	// A whole module may lie within the reach of a broken one, so only a whole one is passed over.
	if _, parseErr := spvparse.Parse(data); parseErr == nil {
		e.embedded.used = int64(len(data))
	}
	return nil
}

func (f *finder) tooLarge() error {
	limit := humanize.IBytes(uint64(f.ModuleSize))
	return unreadablef("module is larger than %s; raise the module size limit (--max-module-size) to read it", limit)
}

// module reports the whole of an entry as a module.
func (f *finder) module(e *entry) {
	if e.size > f.ModuleSize {
		f.fail(e, f.tooLarge())
		return
	}
	data := bytes.NewBuffer(e.head)
	if e.random != nil { // only a real file's size can be trusted for allocation
		data.Grow(int(e.size) - len(e.head) + bytes.MinRead)
	}
	_, err := data.ReadFrom(io.LimitReader(e.rest, f.ModuleSize+1-int64(len(e.head))))
	f.found(e, data.Bytes(), err)
}

// found reports a module's bytes, or the reason that there are none.
func (f *finder) found(e *entry, data []byte, err error) {
	switch {
	case err != nil:
		f.fail(e, err)
	case int64(len(data)) > f.ModuleSize:
		f.fail(e, f.tooLarge())
	case len(data) == 0:
		f.fail(e, errors.New("the module is empty"))
	default:
		f.emit(e, Found{Data: data})
	}
}
