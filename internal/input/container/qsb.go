package container

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
)

// qtShader is a .qsb: a length and a zlib stream, which holds a shader's reflection and its code
// in several languages. All of Qt's formats are big-endian.
type qtShader struct{}

const oldestQSB, newestQSB = 4, 9

func (qtShader) name() string { return "qsb" }

// startsAsZlib knows the four headers that zlib writes.
func startsAsZlib(data []byte) bool {
	return len(data) >= 2 && slices.Contains(zlibMarks, string(data[:2]))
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

func (qtShader) matches(e *entry) bool {
	if len(e.head) < 4 || !startsAsZlib(e.head[4:]) {
		return false
	}
	if e.hasExtension(".qsb") {
		return true
	}
	content, err := openZlib(bytes.NewReader(e.head[4:]))
	if err != nil {
		return false
	}
	start, _ := io.ReadAll(io.LimitReader(content, 8)) // damage further in is for read to report
	return startsAsQSB(start)
}

func (q qtShader) read(f *finder, e *entry) error {
	content, err := openQtZlib(e.reader())
	if err != nil {
		return err
	}
	inflated := *e
	inflated.setStream(expanding{content, f}, -1)
	return q.readInflated(f, &inflated)
}

// openQtZlib undoes Qt's qCompress.
func openQtZlib(r io.Reader) (io.ReadCloser, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, io.ErrUnexpectedEOF
	}
	content, err := openZlib(r)
	return io.NopCloser(&exactly{content, int64(size)}), err
}

func (q qtShader) readInflated(f *finder, e *entry) error {
	return withRandomAccess(e, func(file *io.SectionReader) error {
		c := qsbCursor{cursor: newCursor(file, binary.BigEndian)}
		c.version = c.u32()
		if c.err == nil && (c.version < oldestQSB || c.version > newestQSB) {
			return unknownVersion("a Qt shader", c.version, "4 to 9")
		}
		c.skip(4) // the stage
		c.skipReflection()
		for count := c.u32(); count > 0 && c.err == nil && f.halted() == nil; count-- {
			const spirv = 0
			language := c.u32()
			c.skip(8) // its version and flags
			variant := c.u32()
			code := c.section(c.textLength())
			if c.err == nil && language == spirv {
				module := f.child(e, q, qsbVariant(variant))
				module.setContent(code)
				f.module(module)
			}
			c.skipText() // the entry point
		}
		if c.err != nil {
			return fmt.Errorf("once inflated, %w", c.err)
		}
		return f.halted()
	})
}

func qsbVariant(variant uint32) string {
	names := map[uint32]string{0: "standard", 1: "batchable"}
	return cmp.Or(names[variant], fmt.Sprint("variant", variant))
}

// qsbCursor passes over the reflection, which states no length of its own.
type qsbCursor struct {
	*cursor
	version uint32
	depth   int
}

func (c *qsbCursor) textLength() uint64 {
	size := c.length()
	if size == math.MaxUint32 { // a null string
		return 0
	}
	return size
}

func (c *qsbCursor) skipText() { c.skip(c.textLength()) }

func (c *qsbCursor) skipList(item func()) { c.repeat(c.length(), item) }

func (c *qsbCursor) skipDimensions() { c.skip(4 * c.length()) }

func (c *qsbCursor) skipMember() {
	const deepest = 256
	c.depth++
	if c.depth > deepest {
		c.failf("the members at byte %d nest too deep", c.at)
	}
	c.skipText()
	c.skip(12)
	c.skipDimensions()
	c.skip(9)
	c.skipList(c.skipMember)
	c.depth--
}

func (c *qsbCursor) skipResource() {
	c.skipText()
	c.skip(24)
	if c.version >= 5 {
		c.skipDimensions()
	}
	if c.version >= 7 {
		c.skip(1)
	}
}

func (c *qsbCursor) skipVariable() {
	c.skipResource()
	if c.version >= 9 {
		c.skipList(c.skipMember)
	}
}

func (c *qsbCursor) skipBuiltIn() {
	c.skip(4)
	if c.version >= 9 {
		c.skip(4)
		c.skipDimensions()
	}
}

func (c *qsbCursor) skipUniformBlock() {
	c.skipText()
	c.skipText()
	c.skip(12)
	c.skipList(c.skipMember)
}

func (c *qsbCursor) skipPushConstants() {
	c.skipText()
	c.skip(4)
	c.skipList(c.skipMember)
}

func (c *qsbCursor) skipStorageBlock() {
	c.skipUniformBlock()
	if c.version >= 8 {
		c.skip(8)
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
	c.skip(12)                 // the workgroup size
	if c.version >= 6 {
		c.skipList(c.skipResource) // separate images
		c.skipList(c.skipResource) // separate samplers
	}
	if c.version >= 7 {
		c.skip(16) // tessellation
		c.skipList(c.skipBuiltIn)
		c.skipList(c.skipBuiltIn)
	}
}
