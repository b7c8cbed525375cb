package locate

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"strings"
)

// Folder is where modules are extracted to. Nothing is written outside it, whatever a module's
// path says and whatever links are in it.
type Folder struct {
	root    *os.Root
	written map[string][sha256.Size]byte
}

// OpenFolder creates the folder if need be.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &Folder{root, map[string][sha256.Size]byte{}}, err
}

// Count returns how many files have been written.
func (f *Folder) Count() int { return len(f.written) }

// Write saves a module under its path.
func (f *Folder) Write(m Module) error {
	parts := strings.FieldsFunc(strings.ReplaceAll(m.Path, ":", "_"), func(r rune) bool { return r == '/' || r == '\\' })
	for i, part := range parts {
		if part == ".." {
			parts[i] = "__"
		}
	}
	name, hash := path.Join(parts...), sha256.Sum256(m.Data)
	if earlier, taken := f.written[name]; taken && earlier != hash {
		name = fmt.Sprintf("%s.%x.spv", name, hash[:6])
	}
	f.written[name] = hash
	if err := f.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return f.root.WriteFile(name, m.Data, 0o666)
}

// Close closes the folder.
func (f *Folder) Close() error { return f.root.Close() }
