package unpack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/spvparse"
)

// RawModule is SPIR-V as it is, in either byte order.
type RawModule struct{}

// shortestModule is a header, a capability and a memory model.
const shortestModule = 40

var ModuleMagic = string(binary.LittleEndian.AppendUint32(nil, spvparse.Magic))

func (RawModule) Name() string { return "SPIR-V" }

func (RawModule) Matches(e *Entry) bool { return spvparse.ByteOrder(e.Head) != nil }

func (RawModule) Marks() []string {
	return []string{ModuleMagic, string(binary.BigEndian.AppendUint32(nil, spvparse.Magic))}
}

// Locate wants the version's outer bytes, which are zero in either order.
func (RawModule) Locate(c *Cursor) (Span, bool) {
	start := c.Peek(8)
	return Span{Start: c.At}, len(start) == 8 && start[4] == 0 && start[7] == 0
}

func (RawModule) Read(f *Finder, e *Entry) error {
	if e.Embedded == nil {
		f.Module(e)
		return nil
	}
	data, err := spvparse.ReadEmbedded(io.LimitReader(e.Reader(), f.ModuleSize+HeadBytes))
	if errors.Is(err, spvparse.ErrNotModule) {
		return nil
	} else if err != nil {
		return err
	}
	f.Found(e, data, nil)
	// A whole module may lie within the reach of a broken one, so only a whole one is passed over.
	if _, parseErr := spvparse.Parse(data); parseErr == nil {
		e.Embedded.Used = int64(len(data))
	}
	return nil
}

func (f *Finder) TooLarge() error {
	limit := humanize.IBytes(uint64(f.ModuleSize))
	return Unreadablef("module is larger than %s; raise the module size limit (--max-module-size) to read it", limit)
}

// Module reports the whole of an entry as a module.
func (f *Finder) Module(e *Entry) {
	if e.Size > f.ModuleSize {
		f.Fail(e, f.TooLarge())
		return
	}
	data := bytes.NewBuffer(e.Head)
	if e.Random != nil { // only a real file's size can be trusted for allocation
		data.Grow(int(e.Size) - len(e.Head) + bytes.MinRead)
	}
	_, err := data.ReadFrom(io.LimitReader(e.Rest, f.ModuleSize+1-int64(len(e.Head))))
	f.Found(e, data.Bytes(), err)
}

// Found reports a module's bytes, or the reason that there are none.
func (f *Finder) Found(e *Entry, data []byte, err error) {
	switch {
	case err != nil:
		f.Fail(e, err)
	case int64(len(data)) > f.ModuleSize:
		f.Fail(e, f.TooLarge())
	case len(data) == 0:
		f.Fail(e, errors.New("the module is empty"))
	default:
		f.Emit(e, Found{Data: data})
	}
}
