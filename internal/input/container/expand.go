package container

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"

	"github.com/dustin/go-humanize"
)

var errExpanded = errors.New("expands past the expanded size limit (--max-expanded-size)")

func (f *finder) expandedError() error {
	limit := humanize.IBytes(uint64(f.Expanded))
	return fmt.Errorf("expands to more than %s; raise the expanded size limit (--max-expanded-size) to read it", limit)
}

// halted says why an archive's remaining members are not to be read.
func (f *finder) halted() error {
	if f.stopped == nil && f.expanded > f.Expanded {
		return errExpanded
	}
	return f.stopped
}

// expanding charges what is read from a decompressor to the file's limit.
type expanding struct {
	io.Reader
	finder *finder
}

func (r expanding) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, cmp.Or(r.finder.charge(int64(n)), err)
}

func (f *finder) charge(expanded int64) error {
	f.expanded += expanded
	if f.expanded > f.Expanded {
		return errExpanded
	}
	return nil
}

// exactly checks that a stream has the size that its container states.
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

// expand reads a compressed stream whole. The caller has bounded its size.
func (f *finder) expand(open codec, stored []byte, size int64) ([]byte, error) {
	content, err := open(bytes.NewReader(stored))
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(&exactly{expanding{content, f}, size})
}

var errChecksum = errors.New("it fails its checksum")

// verified checks an archive's member against its checksum, once it has been read through.
type verified struct {
	io.Reader
	hash hash.Hash
	sum  []byte // all zeros for none
}

func (v *verified) Read(p []byte) (int, error) {
	n, err := v.Reader.Read(p)
	v.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && !allZeros(v.sum) && !bytes.Equal(v.hash.Sum(nil), v.sum) {
		return n, errChecksum
	}
	return n, err
}

func allZeros(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }

// spoolInMemory is how much of a nested file is kept in memory before it goes to a temporary one.
const spoolInMemory = 8 << 20

// withRandomAccess gives use the whole entry as a file. Of a stream that is cut off, it gives what there is.
func withRandomAccess(e *entry, use func(*io.SectionReader) error) error {
	if e.random != nil {
		return use(io.NewSectionReader(e.random, 0, e.size))
	}
	finish := func(content *io.SectionReader, streamErr error) error {
		if streamErr != nil && !errors.Is(streamErr, io.ErrUnexpectedEOF) {
			return streamErr
		}
		return cmp.Or(use(content), streamErr)
	}
	stream := e.reader()
	start, err := io.ReadAll(io.LimitReader(stream, spoolInMemory))
	if err != nil || len(start) < spoolInMemory {
		return finish(inMemory(start), err)
	}
	spool, err := os.CreateTemp("", "spvdb-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, io.MultiReader(bytes.NewReader(start), stream))
	return finish(io.NewSectionReader(spool, 0, size), err)
}
