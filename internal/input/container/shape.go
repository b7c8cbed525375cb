package container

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
	e, file, err := openEntry(filename)
	if err != nil {
		return Opaque
	}
	defer file.Close()
	if e.readHead() != nil {
		return Opaque
	}
	switch formatOf(e).(type) {
	case zipArchive, sevenZip, tarArchive, damagedTar, *compressor, zlibStream, lzmaStream:
		return Archive
	case nil, unknownWrapper:
		if !e.isText() && !e.hasExtension(".foz") {
			return Opaque
		}
	}
	return Understood
}
