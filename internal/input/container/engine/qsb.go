package engine

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/input/container/unpack"
)

// QtShader is a .qsb: a length and a zlib stream, which holds a shader's reflection and its code
// in several languages. All of Qt's formats are big-endian.
type QtShader struct{}

const oldestQSB, newestQSB = 4, 9

func (QtShader) Name() string { return "qsb" }

// startsAsZlib knows the four headers that zlib writes.
func startsAsZlib(data []byte) bool {
	return len(data) >= 2 && slices.Contains(unpack.ZlibMarks, string(data[:2]))
}

// startsAsQSB looks at inflated bytes. It takes the next versions too, so that they are reported.
func startsAsQSB(inflated []byte) bool {
	const foreseen, lastStage = 20, 5
	if len(inflated) < 8 {
		return false
	}
	version, stage := binary.BigEndian.Uint32(inflated), binary.BigEndian.Uint32(inflated[4:])
	return version >= oldestQSB && version <= foreseen && stage <= lastStage
}

func (QtShader) Matches(e *unpack.Entry) bool {
	if len(e.Head) < 4 || !startsAsZlib(e.Head[4:]) {
		return false
	}
	if e.HasExtension(".qsb") {
		return true
	}
	content, err := unpack.OpenZlib(bytes.NewReader(e.Head[4:]))
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(content, 8)) // damage further in is for read to report
	return startsAsQSB(start)
}

func (q QtShader) Read(f *unpack.Finder, e *unpack.Entry) error {
	content, err := openQtZlib(e.Reader())
	if err != nil {
		return err
	}
	inflated := *e
	inflated.SetStream(f.Expanding(content), -1)
	return q.readInflated(f, &inflated)
}

// openQtZlib undoes Qt's qCompress.
func openQtZlib(r io.Reader) (io.ReadCloser, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	content, err := unpack.OpenZlib(r)
	return io.NopCloser(unpack.Exactly(content, int64(size))), err
}

func (q QtShader) readInflated(f *unpack.Finder, e *unpack.Entry) error {
	return unpack.WithRandomAccess(e, func(file *io.SectionReader) error {
		c := qsbCursor{Cursor: unpack.NewCursor(file, binary.BigEndian)}
		c.version = c.U32()
		if c.Err == nil && (c.version < oldestQSB || c.version > newestQSB) {
			return unpack.UnknownVersion("a Qt shader", c.version, "4 to 9")
		}
		c.Skip(4) // the stage
		c.skipReflection()
		for count := c.U32(); count > 0 && c.Err == nil && f.Halted() == nil; count-- {
			const spirv = 0
			language := c.U32()
			c.Skip(8) // its version and flags
			variant := c.U32()
			code := c.Section(c.textLength())
			if c.Err == nil && language == spirv {
				module := f.Child(e, q, qsbVariant(variant))
				module.SetContent(code)
				f.Module(module)
			}
			c.skipText() // the entry point
		}
		if c.Err != nil {
			return fmt.Errorf("once inflated, %w", c.Err)
		}
		return f.Halted()
	})
}

func qsbVariant(variant uint32) string {
	names := map[uint32]string{0: "standard", 1: "batchable"}
	return cmp.Or(names[variant], fmt.Sprint("variant", variant))
}

// qsbCursor passes over the reflection, which states no length of its own.
type qsbCursor struct {
	*unpack.Cursor
	version uint32
	depth   int
}

func (c *qsbCursor) textLength() uint64 {
	size := c.Length()
	if size == math.MaxUint32 { // a null string
		return 0
	}
	return size
}

func (c *qsbCursor) skipText() { c.Skip(c.textLength()) }

func (c *qsbCursor) skipList(item func()) { c.Repeat(c.Length(), item) }

func (c *qsbCursor) skipDimensions() { c.Skip(4 * c.Length()) }

func (c *qsbCursor) skipMember() {
	const deepest = 256
	c.depth++
	if c.depth > deepest {
		c.Failf("the members at byte %d nest too deep", c.At)
	}
	c.skipText()
	c.Skip(12)
	c.skipDimensions()
	c.Skip(9)
	c.skipList(c.skipMember)
	c.depth--
}

func (c *qsbCursor) skipResource() {
	c.skipText()
	c.Skip(24)
	if c.version >= 5 {
		c.skipDimensions()
	}
	if c.version >= 7 {
		c.Skip(1)
	}
}

func (c *qsbCursor) skipVariable() {
	c.skipResource()
	if c.version >= 9 {
		c.skipList(c.skipMember)
	}
}

func (c *qsbCursor) skipBuiltIn() {
	c.Skip(4)
	if c.version >= 9 {
		c.Skip(4)
		c.skipDimensions()
	}
}

func (c *qsbCursor) skipUniformBlock() {
	c.skipText()
	c.skipText()
	c.Skip(12)
	c.skipList(c.skipMember)
}

func (c *qsbCursor) skipPushConstants() {
	c.skipText()
	c.Skip(4)
	c.skipList(c.skipMember)
}

func (c *qsbCursor) skipStorageBlock() {
	c.skipUniformBlock()
	if c.version >= 8 {
		c.Skip(8)
	}
}

func (c *qsbCursor) skipReflection() {
	c.skipList(c.skipVariable) // inputs
	c.skipList(c.skipVariable) // outputs
	c.skipList(c.skipUniformBlock)
	c.skipList(c.skipPushConstants)
	c.skipList(c.skipStorageBlock)
	c.skipList(c.skipResource) // combined samplers
	c.skipList(c.skipResource) // storage images
	c.Skip(12)                 // the workgroup size
	if c.version >= 6 {
		c.skipList(c.skipResource) // separate images
		c.skipList(c.skipResource) // separate samplers
	}
	if c.version >= 7 {
		c.Skip(16) // tessellation
		c.skipList(c.skipBuiltIn)
		c.skipList(c.skipBuiltIn)
	}
}
