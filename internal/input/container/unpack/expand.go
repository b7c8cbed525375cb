package unpack

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash"
	"io"

	"github.com/dustin/go-humanize"
)

var errExpanded = errors.New("expands past the expanded size limit (--max-expanded-size)")

func (f *Finder) expandedError() error {
	limit := humanize.IBytes(uint64(f.Expanded))
	return fmt.Errorf("expands to more than %s; raise the expanded size limit (--max-expanded-size) to read it", limit)
}

// Halted says why an archive's remaining members are not to be read.
func (f *Finder) Halted() error {
	if f.stopped == nil && f.expanded > f.Expanded {
		return errExpanded
	}
	return f.stopped
}

type expanding struct {
	io.Reader
	finder *Finder
}

// Expanding charges what is read from r to the file's limit.
func (f *Finder) Expanding(r io.Reader) io.Reader { return expanding{r, f} }

func (r expanding) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, cmp.Or(r.finder.Charge(int64(n)), err)
}

func (f *Finder) Charge(expanded int64) error {
	f.expanded += expanded
	if f.expanded > f.Expanded {
		return errExpanded
	}
	return nil
}

// Exactly checks that a stream has the size that its container states.
func Exactly(r io.Reader, size int64) io.Reader { return &exactly{r, size} }

type exactly struct {
	io.Reader
	left int64
}

func (r *exactly) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.left -= int64(n)
	switch {
	case r.left < 0:
		return n, errors.New("it is longer than its stated size")
	case r.left > 0 && errors.Is(err, io.EOF):
		return n, io.ErrUnexpectedEOF
	}
	return n, err
}

// Expand reads a compressed stream whole. The caller has bounded its size.
func (f *Finder) Expand(open Codec, stored []byte, size int64) ([]byte, error) {
	content, err := open(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(Exactly(f.Expanding(content), size))
}

// Sticky repeats its error, so that a tar archive meets it again after its first members.
func Sticky(r io.Reader) io.Reader { return &sticky{Reader: r} }

// Failing is a stream that gives only err.
func Failing(err error) io.Reader { return &sticky{err: err} }

type sticky struct {
	io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
}

// Counting tracks the position in a stream. It seeks only on a real file, which skips large assets.
type Counting struct {
	io.Reader
	Position int64
}

func (c *Counting) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.Position += int64(n)
	return n, err
}

func (c *Counting) Seek(offset int64, whence int) (position int64, err error) {
	file, ok := c.Reader.(io.Seeker)
	if !ok {
		return 0, errors.ErrUnsupported
	}
	c.Position, err = file.Seek(offset, whence)
	return c.Position, err
}

var ErrChecksum = errors.New("it fails its checksum")

// Verified checks an archive's member against its checksum, once it has been read through.
func Verified(r io.Reader, hash hash.Hash, sum []byte) io.Reader { return &verified{r, hash, sum} }

type verified struct {
	io.Reader
	hash hash.Hash
	sum  []byte // all zeros for none
}

func (v *verified) Read(p []byte) (int, error) {
	n, err := v.Reader.Read(p)
	v.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && !AllZeros(v.sum) && !bytes.Equal(v.hash.Sum(nil), v.sum) {
		return n, ErrChecksum
	}
	return n, err
}

func AllZeros(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }
