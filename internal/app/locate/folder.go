package locate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/app/outfile"
	"github.com/spvdb/spvdb/internal/base/fspath"
)

// Folder is where modules are extracted to. Nothing is written outside it, whatever a module's
// path says and whatever links are in it.
type Folder struct {
	root    *os.Root
	kind    outfile.Kind
	names   map[string]bool
	written map[[sha256.Size]byte][]string // the names that each module got
}

// OpenFolder creates the folder if need be.
func OpenFolder(dir string, kind outfile.Kind) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(fspath.Real(dir))
	return &Folder{root, kind, map[string]bool{}, map[[sha256.Size]byte][]string{}}, err
}

// Count returns how many files have been written.
func (f *Folder) Count() int { return len(f.names) }

// nameFor returns where in the folder a path goes.
func nameFor(modulePath string) string {
	parts := strings.FieldsFunc(strings.ReplaceAll(modulePath, ":", "_"), func(r rune) bool { return r == '/' || r == '\\' })
	for i, part := range parts {
		if part == ".." {
			parts[i] = "__"
		}
	}
	return path.Join(parts...)
}

// Remove deletes the module at a path, if there is one that a write would replace.
func (f *Folder) Remove(modulePath string) error {
	name := nameFor(modulePath)
	if !f.kind.Recognizes(filepath.Join(f.root.Name(), name)) {
		return nil
	}
	return f.root.Remove(name)
}

// Write saves a module under its path.
func (f *Folder) Write(m Module) error {
	name, hash := nameFor(m.Path), sha256.Sum256(m.Data)
	if f.holdsAnother(name, hash) {
		name = fmt.Sprintf("%s.%x.spv", name, hash[:6])
	}
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if _, err := f.root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err // such as a link that leads out of the folder
	}
	target := outfile.Target{Path: filepath.Join(f.root.Name(), name), Kind: f.kind}
	if err := target.WriteBytes(m.Data); err != nil {
		return err
	}
	f.names[name], f.written[hash] = true, append(f.written[hash], name)
	return nil
}

// holdsAnother reports whether name leads to a file that this run gave another module. Only the
// file system knows which names are one file: it may ignore case, accents' spelling or a final dot.
func (f *Folder) holdsAnother(name string, hash [sha256.Size]byte) bool {
	info, err := f.root.Stat(name)
	if err != nil || !fspath.IsFile(info.Mode()) {
		return false
	}
	data, err := f.root.ReadFile(name)
	held := sha256.Sum256(data)
	if err != nil || held == hash {
		return false
	}
	return slices.ContainsFunc(f.written[held], func(earlier string) bool {
		other, err := f.root.Stat(earlier)
		return err == nil && os.SameFile(info, other)
	})
}

// Close closes the folder.
func (f *Folder) Close() error { return f.root.Close() }
