package bundle

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
)

// File is a source or an include. With no hash it was not there, and would be included if it were.
type File struct {
	Path string
	Hash string `json:",omitempty"`
}

// Project looks at each of a folder's files once, and so has one state of them. It is safe for concurrent use.
type Project struct {
	Dir string

	lock   sync.Mutex
	hashes map[string]string
}

// OnDisk returns the file name of a path from the project's folder.
func (p *Project) OnDisk(path string) string {
	if filepath.IsAbs(path) {
		return filepath.FromSlash(path)
	}
	// Not filepath.Join, which would cancel ".." against a link before following it.
	return p.Dir + string(filepath.Separator) + filepath.FromSlash(path)
}

// File returns a file as it was when it was first asked for.
func (p *Project) File(path string) File {
	p.lock.Lock()
	defer p.lock.Unlock()
	hash, seen := p.hashes[path]
	if !seen {
		if p.hashes == nil {
			p.hashes = map[string]string{}
		}
		hash = hashOf(p.OnDisk(path))
		p.hashes[path] = hash
	}
	return File{path, hash}
}

func hashOf(name string) string {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, io.LimitReader(file, info.Size())); err != nil {
		return ""
	}
	return fmt.Sprintf("%.16x", hash.Sum(nil))
}

// OutdatedError says that a build no longer stands for its sources.
type OutdatedError struct{ Cause string }

// Remedy is what to do about an [OutdatedError].
const Remedy = "run spvdb build again"

func (e *OutdatedError) Error() string { return e.Cause + "; " + Remedy }

// Check returns an [*OutdatedError] if a file that a bundle was made from is different now.
func (p *Project) Check(origin Origin) error {
	for _, then := range origin.Files {
		now, change := p.File(then.Path), "changed"
		switch {
		case now == then:
			continue
		case now.Hash == "":
			change = "deleted"
		case then.Hash == "":
			change = "added"
		}
		return &OutdatedError{fmt.Sprintf("%s was %s since the build", then.Path, change)}
	}
	return nil
}
