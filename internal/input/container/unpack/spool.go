package unpack

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
)

// spoolInMemory is how much a spool keeps in memory before it goes to a temporary file.
const spoolInMemory = 8 << 20

// Spool keeps parts of a stream for later. It must be closed.
type Spool struct {
	memory []byte
	file   *os.File
	size   int64
}

// Keep reads r to its end. With an error, it returns what came before.
func (s *Spool) Keep(r io.Reader) (*io.SectionReader, error) {
	start := s.size
	_, err := io.Copy(s, r)
	return io.NewSectionReader(s, start, s.size-start), err
}

func (s *Spool) Write(p []byte) (n int, err error) {
	if s.file == nil && len(s.memory)+len(p) > spoolInMemory {
		if s.file, err = os.CreateTemp("", "spvdb-"); err != nil {
			return 0, err
		}
		if _, err = s.file.Write(s.memory); err != nil {
			return 0, err
		}
		s.memory = nil
	}
	if s.file == nil {
		s.memory, n = append(s.memory, p...), len(p)
	} else {
		n, err = s.file.Write(p)
	}
	s.size += int64(n)
	return n, err
}

// ReadAt implements [io.ReaderAt].
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}

// Close removes the temporary file.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}

// WithRandomAccess gives use the whole entry as a file. Of a stream that is cut off, it gives what there is.
func WithRandomAccess(e *Entry, use func(*io.SectionReader) error) error {
	if e.Random != nil {
		return use(io.NewSectionReader(e.Random, 0, e.Size))
	}
	var spool Spool
	defer spool.Close()
	content, err := spool.Keep(e.Reader())
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return cmp.Or(use(content), err)
}

// IsLarge reports whether a stream is known to be too large to be worth reading through for its checksum.
func (e *Entry) IsLarge() bool { return e.Size > spoolInMemory }

// WithSparseAccess is [WithRandomAccess] for a format of which little is read. A large member that its
// archive has stored is read in place, without its checksum.
func WithSparseAccess(e *Entry, use func(*io.SectionReader) error) error {
	if e.Stored != nil && e.IsLarge() {
		return use(e.InPlace())
	}
	return WithRandomAccess(e, use)
}

// InPlace returns the entry as a file if that costs nothing, and otherwise nil.
func (e *Entry) InPlace() *io.SectionReader {
	switch {
	case e.Random != nil:
		return io.NewSectionReader(e.Random, 0, e.Size)
	case e.Stored != nil:
		return io.NewSectionReader(e.Stored, 0, e.Stored.Size())
	case len(e.Head) < HeadBytes:
		return InMemory(e.Head)
	}
	return nil
}
