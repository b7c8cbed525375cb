package outfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container"
)

// Kind is a sort of output. A file is replaced only by output of its own kind, which protects
// every policy, profile and source file without a list of them.
type Kind struct {
	Name       string   // with its article
	Extensions []string // a file of such a name is taken for one, unless it is a database or holds a module
	// Recognizes tells one by its content. It may be nil.
	Recognizes func(path string) bool
}

// StartsWith returns a [Kind.Recognizes] for files that start with one of these.
func StartsWith(signatures ...string) func(path string) bool {
	return func(path string) bool {
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		return slices.ContainsFunc(signatures, func(signature string) bool {
			head, _ := io.ReadAll(io.NewSectionReader(file, 0, int64(len(signature))))
			return string(head) == signature
		})
	}
}

var (
	// IsDatabase reports whether a file is an SQLite database.
	IsDatabase = StartsWith("SQLite format 3\x00")
	// IsModule reports whether a file is one plain module.
	IsModule = StartsWith("\x03\x02\x23\x07", "\x07\x23\x02\x03")
)

// Check says why the target must not be written. [Target.Create] does so too; this is for a
// command to refuse before its work.
func (t Target) Check() error {
	if t.Path == "" {
		return errors.New("the name of the output is empty")
	}
	if t.IsStream() {
		return nil
	}
	if belongsToDatabase(t.Path) {
		return t.refusal("belongs to a database")
	}
	info, err := os.Stat(t.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return t.refusal("is a folder")
	case info.Mode()&(fs.ModeDevice|fs.ModeSocket) != 0:
		return t.refusal("is not a file")
	case IsDatabase(t.Path):
		return t.refusal("is a database")
	case t.isInput(info):
		return t.refusal("is an input of this command")
	case info.Size() > 0:
		if err := t.checkContent(); err != nil {
			return err
		}
	}
	// A rename would replace a read-only file too.
	old, err := os.OpenFile(t.Path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return old.Close()
}

func (t Target) checkContent() error {
	switch {
	case t.Kind.Recognizes != nil && t.Kind.Recognizes(t.Path):
		return nil
	case holdsModule(t.Path):
		return t.refusal("holds SPIR-V")
	case slices.Contains(t.Kind.Extensions, strings.ToLower(filepath.Ext(followLinks(t.Path)))):
		return nil
	}
	return t.refusal("is not " + t.Kind.Name)
}

func (t Target) refusal(why string) error {
	return fmt.Errorf("%s %s, so it is not replaced; write to another name, or remove it first", t.Path, why)
}

func (t Target) isInput(info fs.FileInfo) bool {
	return slices.ContainsFunc(t.Inputs, func(input string) bool {
		other, err := os.Stat(input)
		return err == nil && os.SameFile(info, other)
	})
}

// belongsToDatabase reports whether SQLite would take the file for a database's journal.
func belongsToDatabase(path string) bool {
	return slices.ContainsFunc([]string{"-wal", "-shm", "-journal"}, func(suffix string) bool {
		database, found := strings.CutSuffix(path, suffix)
		return found && IsDatabase(database)
	})
}

// holdsModule counts a damaged module too.
func holdsModule(path string) bool {
	if IsModule(path) {
		return true
	}
	errFound := errors.New("found")
	options := container.Options{ScanAll: true, Records: true, Limits: container.DefaultLimits}
	err := container.Read(path, options, func(found container.Found) error {
		if found.Data != nil || found.Record != nil {
			return errFound
		}
		return nil
	})
	return errors.Is(err, errFound)
}

func holds(path string, content []byte) bool {
	info, err := os.Stat(path)
	if err != nil || info.Size() != int64(len(content)) {
		return false
	}
	old, err := os.ReadFile(path)
	return err == nil && bytes.Equal(old, content)
}
