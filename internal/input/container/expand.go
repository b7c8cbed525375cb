package container

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/setting"
)

var errExpanded = errors.New("expands past " + setting.ExpandedSize)

func (f *finder) expandedError() error {
	return fmt.Errorf("expands to more than %s; raise %s to read it", humanize.IBytes(uint64(f.Expanded)), setting.ExpandedSize)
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
	if r.finder.expanded += int64(n); r.finder.expanded > r.finder.Expanded {
		return n, errExpanded
	}
	return n, err
}

// spoolInMemory is how much of a nested file is kept in memory before it goes to a temporary one.
const spoolInMemory = 8 << 20

// withRandomAccess gives use the whole entry as a file.
func withRandomAccess(e *entry, use func(*io.SectionReader) error) error {
	if e.random != nil {
		return use(io.NewSectionReader(e.random, 0, e.size))
	}
	stream := e.reader()
	start, err := io.ReadAll(io.LimitReader(stream, spoolInMemory))
	if err != nil {
		return err
	}
	if len(start) < spoolInMemory {
		return use(io.NewSectionReader(bytes.NewReader(start), 0, int64(len(start))))
	}
	spool, err := os.CreateTemp("", "spvdb-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	size, err := io.Copy(spool, io.MultiReader(bytes.NewReader(start), stream))
	if err != nil {
		return err
	}
	return use(io.NewSectionReader(spool, 0, size))
}
