package unity

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// objectReader reads the shaders of one file.
type objectReader struct {
	*unpack.Finder
	file   *unpack.Entry
	order  binary.ByteOrder
	engine release
	uses   map[string]int // of each shader's name
}

func (r *objectReader) readAll(data *io.SectionReader, objects []object) error {
	var end uint64
	for _, o := range objects {
		if o.offset < end {
			return fmt.Errorf("object %d overlaps another", o.id)
		}
		end = o.offset + o.size
		if r.Halted() != nil {
			break
		}
		content, err := r.Load(io.NewSectionReader(data, int64(o.offset), int64(o.size)))
		s := &shader{objectReader: r, path: fmt.Sprint("object", o.id)}
		switch {
		case err != nil:
		case o.class == classShader:
			err = s.readGraphics(content)
		default:
			err = s.readCompute(content)
		}
		if err != nil {
			r.Fail(s.child(""), unpack.Describe(SerializedFile{}, err))
		}
	}
	return r.Halted()
}

// shader is one object.
type shader struct {
	*objectReader
	name string // empty if it is not known
	path string
}

// setName numbers a name that the file has had, so that a shader's variants stay together.
func (s *shader) setName(name string) {
	path := unpack.PathOf(name)
	if path == "" {
		return
	}
	s.name, s.path = name, path
	s.uses[path]++
	if s.uses[path] > 1 {
		s.path = fmt.Sprintf("%s#%d", path, s.uses[path])
	}
}

// child is for the shader itself if within is empty.
func (s *shader) child(within string) *unpack.Entry {
	e := s.Child(s.file, SerializedFile{}, strings.TrimSuffix(s.path+"/"+within, "/"))
	e.Variant.Source, e.Variant.Defines = s.name, nil
	return e
}

func (s *shader) readCompute(content []byte) error {
	if name := byteArray(unpack.CursorOver(content, s.order)); isName(name) {
		s.setName(string(name))
	}
	kernels, err := unpack.Prefixed(content, func(length int, _, _ []byte) int { return length })
	for i, kernel := range kernels {
		s.Found(s.child(fmt.Sprint(i, "/compute")), kernel, nil)
	}
	return err
}
