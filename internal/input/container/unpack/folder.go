package unpack

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// Multipart is a format whose content is spread over files that lie side by side.
type Multipart interface {
	Format
	// IsPart tells by a file's name whether it may be one of them.
	IsPart(name string) bool
	// Companions names the other files in its folder on which a part's result may depend.
	Companions(name string, folder Folder) []string
}

// IsPart reports whether a file's name is that of a part of any format.
func IsPart(name string) bool { return multipartOf(name) != nil }

func multipartOf(name string) Multipart {
	for _, candidate := range multiparts {
		if candidate.IsPart(name) {
			return candidate
		}
	}
	return nil
}

// Companions lists the files whose change is a change of this one. Some may not exist.
func Companions(filename string) (filenames []string) {
	dir, name := filepath.Split(filename)
	if holder := multipartOf(name); holder != nil {
		for _, other := range holder.Companions(name, diskFolder(dir)) {
			filenames = append(filenames, dir+other)
		}
	}
	return filenames
}

// Folder is what lies beside a file, on disk or in an archive.
type Folder interface {
	// Open gives [fs.ErrNotExist] for a file that is not there. It leaves nothing to close.
	Open(name string) (*io.SectionReader, error)
	Names() []string
}

// ErrNoFolder is for a part whose companions cannot be reached.
var ErrNoFolder = Unreadablef("this is one of several files that are read together, which cannot be done inside this container; unpack it first")

// diskFolder is empty, or ends in a separator.
type diskFolder string

func (d diskFolder) Open(name string) (*io.SectionReader, error) {
	info, err := os.Stat(string(d) + name)
	if err != nil {
		return nil, err
	}
	if !fspath.IsFile(info.Mode()) {
		return nil, fs.ErrNotExist
	}
	return io.NewSectionReader(diskFile(string(d)+name), 0, info.Size()), nil
}

func (d diskFolder) Names() (names []string) {
	entries, _ := os.ReadDir(filepath.Clean(string(d))) // the walk reports a folder that cannot be listed
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// diskFile is opened for each read, as a file can have more pieces than a process has descriptors.
type diskFile string

func (name diskFile) ReadAt(p []byte, offset int64) (int, error) {
	file, err := os.Open(string(name))
	if err != nil {
		return 0, Unreadablef("%s: %w", filepath.Base(string(name)), withoutPath(err))
	}
	defer file.Close()
	return file.ReadAt(p, offset)
}

// Members examines the members of one archive. It holds back parts until all of them have been seen.
type Members struct {
	spool   Spool
	folders map[string]archiveFolder
	waiting []*Entry
}

type archiveFolder map[string]*io.SectionReader

func (a archiveFolder) Open(name string) (*io.SectionReader, error) {
	content := a[name]
	if content == nil {
		return nil, fs.ErrNotExist
	}
	return io.NewSectionReader(content, 0, content.Size()), nil
}

func (a archiveFolder) Names() (names []string) {
	for name := range a {
		names = append(names, name)
	}
	return names
}

// Examine takes a member with its path in the archive.
func (m *Members) Examine(f *Finder, e *Entry, name string) {
	dir, base := path.Split(name)
	if !IsPart(base) {
		f.Examine(e)
		return
	}
	content := e.Stored
	if content == nil || !e.IsLarge() {
		var err error
		if content, err = m.spool.Keep(e.Reader()); err != nil {
			f.Fail(e, fmt.Errorf("this part cannot be read: %w", err))
			return
		}
	}
	if m.folders == nil {
		m.folders = map[string]archiveFolder{}
	}
	if m.folders[dir] == nil {
		m.folders[dir] = archiveFolder{}
	}
	m.folders[dir][base] = content
	e.SetContent(io.NewSectionReader(content, 0, content.Size()))
	e.Name, e.Folder = base, m.folders[dir]
	m.waiting = append(m.waiting, e)
}

// Finish examines the parts.
func (m *Members) Finish(f *Finder) {
	defer m.spool.Close()
	for _, e := range m.waiting {
		if f.Halted() != nil {
			return
		}
		f.Examine(e)
		e.Head = nil
	}
}
