package build

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/spvdb/spvdb/internal/base/fspath"
	"github.com/spvdb/spvdb/internal/input/bundle"
	"github.com/spvdb/spvdb/internal/policy"
)

// Dir returns the folder of a policy's bundles, which is what a build has ingested.
func Dir(p *policy.Policy) string { return filepath.Join(p.Dir(), filepath.FromSlash(bundle.Dir)) }

// cache is the folder of bundles. No write leaves it, whatever links a checkout has put there.
type cache struct{ *os.Root }

func openCache(p *policy.Policy) (cache, error) {
	for _, dir := range []string{filepath.Dir(Dir(p)), Dir(p)} {
		if err := os.Mkdir(dir, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return cache{}, err
		}
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() || fspath.MayBeLink(info.Mode()) {
			return cache{}, fmt.Errorf("the cache %s is a link or a file; remove it, and spvdb build makes it again", dir)
		}
	}
	if ignore, err := os.OpenFile(filepath.Join(Dir(p), "..", ".gitignore"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666); err == nil {
		_, err = ignore.WriteString("*\n")
		if err := errors.Join(err, ignore.Close()); err != nil {
			return cache{}, err
		}
	}
	root, err := os.OpenRoot(Dir(p))
	return cache{root}, err
}

// prune removes all but the bundles of these sources.
func (c cache) prune(sources []source) error {
	isFile := map[string]bool{".": false}
	for _, s := range sources {
		name := bundle.PathOf(s.path)
		if _, taken := isFile[name]; taken {
			return fmt.Errorf("%s would take the place of another source in the cache", s.path)
		}
		for around := range fspath.Upward(name) {
			isFile[around] = around == name
		}
	}
	return fs.WalkDir(c.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		file, wanted := isFile[name]
		if err != nil || wanted && (file && entry.Type().IsRegular() || !file && entry.IsDir()) {
			return err
		}
		if err := c.RemoveAll(name); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}

// stored is a bundle that is open for reading.
type stored struct {
	bundle.Index
	file    *os.File
	modules map[string]*io.SectionReader // by key
}

// open returns an empty bundle in place of one that is missing or damaged.
func (c cache) open(source string) *stored {
	file, err := c.Open(bundle.PathOf(source))
	if err != nil {
		return &stored{}
	}
	index, _, err := bundle.ReadIndex(file)
	info, statErr := file.Stat()
	if err != nil || statErr != nil {
		return &stored{file: file}
	}
	s := &stored{index, file, map[string]*io.SectionReader{}}
	start := info.Size()
	for _, v := range index.Variants {
		start -= v.Size
	}
	var written counter
	if index.Write(&written) != nil || int64(written) != start {
		return &stored{file: file}
	}
	for _, v := range index.Variants {
		s.modules[v.Key] = io.NewSectionReader(file, start, v.Size)
		start += v.Size
	}
	return s
}

type counter int64

func (c *counter) Write(data []byte) (int, error) {
	*c += counter(len(data))
	return len(data), nil
}

func (s *stored) close() {
	if s.file != nil {
		_ = s.file.Close() // it was only read
	}
}

// replace puts a source's new bundle in place once it is whole.
func (c cache) replace(source string, fill func(io.Writer) error) error {
	name, partial := bundle.PathOf(source), "."+rand.Text()+".partial"
	if err := c.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := c.Create(partial)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriterSize(file, 1<<16)
	if err := errors.Join(fill(buffer), buffer.Flush(), file.Close()); err != nil {
		return errors.Join(err, c.Remove(partial))
	}
	return c.Rename(partial, name)
}

// CheckPlan returns an error if a policy asks for other sources or variants than its last build
// made. It runs no compiler. Whether the sources have changed is for the ledger.
func CheckPlan(p *policy.Policy) error {
	if _, err := os.Stat(Dir(p)); len(p.Shaders) == 0 || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	sources, err := sourcesOf(p)
	if err != nil {
		return err
	}
	for _, s := range sources {
		origin, err := bundle.OriginOf(filepath.Join(Dir(p), bundle.PathOf(s.path)))
		if err != nil {
			return &bundle.OutdatedError{Cause: s.path + " is not in the last build"}
		}
		if origin.Recipe != s.recipe() {
			return &bundle.OutdatedError{Cause: fmt.Sprintf("%s asks for other variants of %s than the last build made", p.Path(), s.path)}
		}
	}
	return nil
}
