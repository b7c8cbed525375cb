// Package outfile opens every file that a command writes for its user. It refuses to replace what
// cannot be made again, and replaces the rest only once the new file is whole.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spvdb/spvdb/internal/base/fspath"
)

// Target is where some output goes.
type Target struct {
	Path   string // "-" is standard output
	Kind   Kind
	Inputs []string // files that the command reads; they need not exist
}

// IsStdout reports whether the target is standard output, by any of its names.
func (t Target) IsStdout() bool {
	switch t.Path {
	case "-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
		return true
	}
	return false
}

// IsStream reports whether the target is a pipe, a device or an open descriptor, which has
// nothing to read back or replace.
func (t Target) IsStream() bool {
	if t.IsStdout() || t.Path == "/dev/stderr" || strings.HasPrefix(t.Path, "/dev/fd/") || strings.HasPrefix(t.Path, "/proc/self/fd/") {
		return true
	}
	info, err := os.Stat(t.Path)
	return err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice) != 0
}

// File is output under way. Nothing is at its path until [File.Commit].
type File struct {
	file     *os.File
	name     string // as the user gave it
	path     string // empty for a stream
	replaces bool
	finished bool
}

// Create checks the target and starts its file. The caller must call [File.Discard] in the end.
func (t Target) Create() (*File, error) {
	if t.IsStdout() {
		return &File{file: os.Stdout, name: t.Path, finished: true}, nil
	}
	if t.IsStream() {
		stream, err := os.OpenFile(t.Path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return nil, err
		}
		return &File{file: stream, name: t.Path}, nil
	}
	if err := t.Check(); err != nil {
		return nil, err
	}
	f := &File{name: t.Path, path: followLinks(t.Path)}
	dir, _ := filepath.Split(f.path)
	// Readers of a dataset pass over names that start with a dot.
	partial := dir + ".spvdb-" + rand.Text()[:12] + ".partial"
	var err error
	if f.file, err = os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err != nil {
		return nil, f.failure(err)
	}
	if old, err := os.Stat(f.path); err == nil {
		f.replaces = true
		_ = f.file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	return f, nil
}

// followLinks returns the file that a write to path would reach, even one that is not there yet.
// [Target.Check] has refused a loop.
func followLinks(path string) string {
	to, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(to) {
		dir, _ := filepath.Split(path)
		to = fspath.Real(dir+".") + string(filepath.Separator) + to
	}
	return followLinks(to)
}

// Write makes the whole file with one call of fill. If that fails, the old file stays.
func (t Target) Write(fill func(io.Writer) error) error {
	f, err := t.Create()
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

// WriteBytes is [Target.Write] for content that is at hand. A file that has it already is left as it is.
func (t Target) WriteBytes(content []byte) error {
	if !t.IsStream() && holds(t.Path, content) {
		return nil
	}
	return t.Write(func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.file.Write(data)
	return n, f.failure(err)
}

// Finish does all of [File.Commit] that a full disk can fail, for files that go into place together.
func (f *File) Finish() error {
	if f.finished {
		return nil
	}
	f.finished = true
	var err error
	if f.replaces { // else a power cut could lose both the old and the new
		err = f.file.Sync()
	}
	return f.failure(errors.Join(err, f.file.Close()))
}

// Commit puts the file in place.
func (f *File) Commit() error {
	if err := f.Finish(); err != nil || f.path == "" {
		return err
	}
	if err := os.Rename(f.file.Name(), f.path); err != nil {
		return f.failure(err)
	}
	f.path = ""
	return nil
}

// Discard removes a file that was not committed.
func (f *File) Discard() {
	if !f.finished {
		_ = f.file.Close()
	}
	if f.path != "" {
		_ = os.Remove(f.file.Name())
	}
}

// failure names the user's file, and not the partial one.
func (f *File) failure(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.name, err)
}
