package locate

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spvdb/spvdb/internal/app/outfile"
)

// ModuleKind is the kind of an extracted module. One that is there already is replaced only if
// nothing is lost by that.
func (f Finder) ModuleKind() outfile.Kind {
	return outfile.Kind{Name: "a module", Extensions: []string{".spv", ".spirv", ".bin"}, Recognizes: f.isSpareCopy}
}

// isSpareCopy reports whether the database has a file's bytes, and has them from some other file.
func (f Finder) isSpareCopy(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return false
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return false
	}
	rows, err := f.rows(byHash, fmt.Sprintf("%x", hash.Sum(nil)))
	isIngested := slices.ContainsFunc(rows, func(r row) bool {
		ingested, err := os.Stat(filepath.Join(f.DB.RootDir(r.Root), r.Path))
		return err == nil && os.SameFile(info, ingested)
	})
	return err == nil && rows != nil && !isIngested
}
