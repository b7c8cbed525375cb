package container

import (
	"bufio"
	"encoding/binary"
	"io"
)

// qtResource is a compressed file of Qt's resource system, or a .qsb, as it lies in an executable.
// No tree can be found there, so each is known by the lengths before it.
type qtResource struct{}

func (qtResource) name() string { return "Qt resource" }

func (qtResource) matches(*entry) bool { return false }

func (qtResource) marks() []string {
	return append([]string{zstdMagic}, zlibMarks...)
}

// locate gives a span that starts with the length before the stream.
func (qtResource) locate(c *cursor) (span, bool) {
	const shortest, bestRatio = 16, 1032
	mark, available := c.at, uint64(c.left())
	if mark < 4 {
		return span{}, false
	}
	where := span{start: mark - 4}
	isZstd, usualLevel := hasPrefix(c.peek(4), zstdMagic), hasPrefix(c.peek(2), "\x78\x9c")
	c.order, c.at = binary.BigEndian, where.start
	size := c.length()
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
	c.at = mark - 8
	stored := c.length()
	return where, stored >= shortest && stored <= available+4 && size <= bestRatio*stored && stored <= 2*size+shortest
}

// read takes a stream for real once its start inflates to a known form. From then on, damage is an error.
func (r qtResource) read(f *finder, e *entry) error {
	source := &counting{Reader: e.reader()}
	in := bufio.NewReader(source)
	content, err := r.open(in)
	if err != nil {
		return nil //nolint:nilerr // a stray mark
	}
	defer content.Close()
	inner := *e
	inner.embedded = nil
	inner.setStream(expanding{&sticky{Reader: content}, f}, -1)
	headErr := inner.readHead()
	switch {
	case startsAsQSB(inner.head):
		err = describe(qtShader{}, qtShader{}.readInflated(f, &inner))
	case formatOf(&inner) == nil && (!f.ScanAll || headErr != nil):
		return nil
	case headErr != nil:
		return headErr
	default:
		f.examine(&inner)
	}
	// An outer layer can hold the inner bytes unchanged, and they must not count twice.
	_, _ = io.Copy(io.Discard, inner.rest) // whoever needed the rest has reported its error
	e.embedded.used = source.position - int64(in.Buffered())
	return err
}

func (qtResource) open(in *bufio.Reader) (io.ReadCloser, error) {
	start, err := in.Peek(8)
	if err != nil {
		return nil, err
	}
	isZstd, length := hasPrefix(start[4:], zstdMagic), int64(binary.BigEndian.Uint32(start))
	_, _ = in.Discard(4) // it has been peeked at
	if isZstd {
		return openZstd(io.LimitReader(in, length))
	}
	return openZlib(in) // it has its own checksum, and what passed for its length may be another packer's
}
