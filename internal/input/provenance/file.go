// Package provenance says where a module was found.
package provenance

import (
	"cmp"
	"strings"
)

// File is the key of a row of files: the build, the ingested folder, and the path within that.
type File struct {
	Label string `json:"label,omitempty"`
	Root  string `json:"root"`
	Path  string `json:"path"`
}

// String returns the file as a person would look for it.
func (f *File) String() string {
	name := f.Path
	if f.Root != "" && f.Root != "." {
		name = strings.TrimSuffix(f.Root, "/") + "/" + f.Path
	}
	if f.Label != "" {
		return f.Label + ":" + name
	}
	return name
}

// Compare orders files by label, root and path.
func (f *File) Compare(other *File) int {
	if f == other {
		return 0
	}
	return cmp.Or(cmp.Compare(f.Label, other.Label), cmp.Compare(f.Root, other.Root), cmp.Compare(f.Path, other.Path))
}
