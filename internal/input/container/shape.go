package container

import (
	"github.com/spvdb/spvdb/internal/input/container/archive"
	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// Shape says what it means that a file gave no module.
type Shape int

// The shapes of file.
const (
	// Understood is text, or a form that often holds no SPIR-V, such as a library or another API's shader.
	Understood Shape = iota
	// Archive is as good as a folder.
	Archive
	// Opaque is empty, or a binary of no known form.
	Opaque
)

// ShapeOf tells by the start of a file.
func ShapeOf(filename string) Shape {
	e, file, err := unpack.OpenEntry(filename)
	if err != nil {
		return Opaque
	}
	defer file.Close()
	if e.ReadHead() != nil {
		return Opaque
	}
	switch unpack.FormatOf(e).(type) {
	case archive.Zip, archive.SevenZip, archive.Tar, archive.DamagedTar, *archive.Compressor, archive.ZlibStream, archive.LZMAStream:
		return Archive
	case nil, unknownWrapper:
		if !e.IsText() && !e.HasExtension(".foz") {
			return Opaque
		}
	}
	return Understood
}
