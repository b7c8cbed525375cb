package engine

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// QtResource is a compressed file of Qt's resource system, or a .qsb, as it lies in an executable.
// No tree can be found there, so each is known by the lengths before it.
type QtResource struct{}

func (QtResource) Name() string { return "Qt resource" }

func (QtResource) Matches(*unpack.Entry) bool { return false }

func (QtResource) Marks() []string {
	return append([]string{unpack.ZstdMagic}, unpack.ZlibMarks...)
}

// Locate gives a span that starts with the length before the stream.
func (QtResource) Locate(c *unpack.Cursor) (unpack.Span, bool) {
	const shortest, bestRatio = 16, 1032
	mark, available := c.At, uint64(c.Left())
	if mark < 4 {
		return unpack.Span{}, false
	}
	where := unpack.Span{Start: mark - 4}
	isZstd, usualLevel := unpack.HasPrefix(c.Peek(4), unpack.ZstdMagic), unpack.HasPrefix(c.Peek(2), "\x78\x9c")
	c.Order, c.At = binary.BigEndian, where.Start
	size := c.Length()
	switch {
	case size < shortest:
		return where, false
	case isZstd:
		return where, size <= available
	case usualLevel && size < 1<<24: // a .qsb that something other than rcc put there has no outer length
		return where, true
	case mark < 8:
		return where, false
	}
	c.At = mark - 8
	stored := c.Length()
	return where, stored >= shortest && stored <= available+4 && size <= bestRatio*stored && stored <= 2*size+shortest
}

// Read takes a stream for real once its start inflates to a known form. From then on, damage is an error.
func (r QtResource) Read(f *unpack.Finder, e *unpack.Entry) error {
	source := &unpack.Counting{Reader: e.Reader()}
	in := bufio.NewReader(source)
	content, err := r.open(in)
	if err != nil {
		return nil //nolint:nilerr // a stray mark
	}
	defer content.Close()
	inner := *e
	inner.Embedded = nil
	inner.SetStream(f.Expanding(unpack.Sticky(content)), -1)
	headErr := inner.ReadHead()
	switch {
	case startsAsQSB(inner.Head):
		err = unpack.Describe(QtShader{}, QtShader{}.readInflated(f, &inner))
	case unpack.FormatOf(&inner) == nil && (!f.ScanAll || headErr != nil):
		return nil
	case headErr != nil:
		return headErr
	default:
		f.Examine(&inner)
	}
	// An outer layer can hold the inner bytes unchanged, and they must not count twice.
	_, _ = io.Copy(io.Discard, inner.Rest) // whoever needed the rest has reported its error
	e.Embedded.Used = source.Position - int64(in.Buffered())
	return err
}

func (QtResource) open(in *bufio.Reader) (io.ReadCloser, error) {
	start, err := in.Peek(8)
	if err != nil {
		return nil, err
	}
	isZstd, length := unpack.HasPrefix(start[4:], unpack.ZstdMagic), int64(binary.BigEndian.Uint32(start))
	_, _ = in.Discard(4) // it has been peeked at
	if isZstd {
		return unpack.OpenZstd(io.LimitReader(in, length))
	}
	return unpack.OpenZlib(in) // it has its own checksum, and what passed for its length may be another packer's
}
