// Package container finds SPIR-V modules in the forms that they ship in: plain files, source
// arrays, archives, Fossilize caches and executables, nested in any order.
package container

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/dustin/go-humanize"

	"github.com/spvdb/spvdb/internal/base/setting"
	"github.com/spvdb/spvdb/spvparse"
)

// Limits bounds what one file can make spvdb read.
type Limits struct {
	ModuleSize int64
	Nesting    int   // containers inside one another
	Expanded   int64 // bytes decompressed from one file
}

// DefaultLimits is well above real use.
var DefaultLimits = Limits{ModuleSize: 256 << 20, Nesting: 8, Expanded: 8 << 30}

// Options adjusts [Read].
type Options struct {
	ScanAll bool // search files of no known form too
	Records bool `json:"-"` // deliver what Fossilize archives say of pipelines too
	Limits
}

// Found is a module, a link, a record, an error or a skipped file. Exactly one of the last five fields is set.
type Found struct {
	Member    string // to append to the file's path: empty, or such as "!/a/b.spv"
	Container string // the format that directly holds it
	Hash      string // Fossilize's name for a module or record, in 16 hex digits; else empty
	Data      []byte
	Record    *Record // only with [Options.Records]; Member and Container are then its archive's
	SameAs    string  // the Member found earlier that this is a link to
	Err       error
	Skipped   Skip
}

// Archive returns the Member of the Fossilize archive that holds something with a Hash.
func (f Found) Archive() string {
	if f.Record != nil {
		return f.Member
	}
	return f.Member[:max(0, strings.LastIndex(f.Member, "!/"))]
}

// format is one way of holding modules.
type format interface {
	name() string
	matches(*entry) bool
	// read finds what the entry holds. What it found before an error is kept.
	read(*finder, *entry) error
}

// formats is in the order in which they are tried.
var formats = []format{fossilize{}, zipArchive{}, gzipStream{}, zstdStream{}, tarArchive{}, executable{}, sourceCode{}}

// headBytes is the one small read that tells a file's form.
const headBytes = 4096

// entry is a file, or something inside one.
type entry struct {
	name      string // its base name
	member    string
	container string
	hash      string // in a Fossilize archive
	depth     int
	head      []byte
	rest      io.Reader   // what follows head
	random    io.ReaderAt // nil for a stream
	size      int64       // -1 when it is not known
}

func (e *entry) reader() io.Reader { return io.MultiReader(bytes.NewReader(e.head), e.rest) }

func (e *entry) startsWith(magics ...string) bool {
	return slices.ContainsFunc(magics, func(magic string) bool { return len(e.head) >= len(magic) && string(e.head[:len(magic)]) == magic })
}

func (e *entry) hasExtension(extensions ...string) bool { return hasExtension(e.name, extensions...) }

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// finder reads one file on disk.
type finder struct {
	Options
	deliver  func(Found) error
	stopped  error // from deliver
	expanded int64
	members  map[string]int
	results  int // modules and errors so far
}

// Read reports what the file holds, and at least one thing. Its only errors are those of deliver.
func Read(filename string, options Options, deliver func(Found) error) error {
	f := &finder{Options: options, deliver: deliver}
	e := &entry{name: filepath.Base(filename)}
	file, err := os.OpenFile(filename, os.O_RDONLY|syscall.O_NONBLOCK, 0) // never waits on a pipe, and takes fewer system calls
	if err != nil {
		f.fail(e, err)
		return f.stopped
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		f.fail(e, err)
		return f.stopped
	}
	e.rest, e.random, e.size = io.LimitReader(file, info.Size()), file, info.Size() // spares the read that finds the end
	f.examine(e)
	return f.stopped
}

func (f *finder) emit(e *entry, found Found) {
	if found.Skipped == "" {
		f.results++
	}
	found.Hash = cmp.Or(found.Hash, e.hash)
	if found.Member, found.Container = e.member, e.container; f.stopped == nil {
		f.stopped = f.deliver(found)
	}
}

func (f *finder) fail(e *entry, err error) {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err // the row names the file, and this machine's path would differ on another
	}
	f.emit(e, Found{Err: err})
}

// child makes the entry for something inside parent. A repeated name gets a number.
func (f *finder) child(parent *entry, holder format, name string) *entry {
	if f.members == nil {
		f.members = map[string]int{}
	}
	member := parent.member + "!/" + name
	for f.members[member]++; f.members[member] > 1; f.members[member]++ {
		member = fmt.Sprintf("%s#%d", member, f.members[member])
	}
	return &entry{name: path.Base(name), member: member, container: holder.name(), depth: parent.depth + 1, size: -1}
}

// memberName makes an archive's path read the same whichever tool wrote it.
func memberName(name string) string {
	return strings.TrimPrefix(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/")
}

func (e *entry) readHead() (err error) {
	want := int64(headBytes)
	if e.random != nil {
		want = min(want, e.size)
	}
	head := bytes.NewBuffer(make([]byte, 0, want+bytes.MinRead))
	_, err = head.ReadFrom(io.LimitReader(e.rest, want))
	e.head = head.Bytes()
	return err
}

func (f *finder) examine(e *entry) {
	if e.head == nil {
		if err := e.readHead(); err != nil {
			f.fail(e, err)
			return
		}
	}
	if spvparse.ByteOrder(e.head) != nil {
		f.module(e)
		return
	}
	before := f.results
	i := slices.IndexFunc(formats, func(candidate format) bool { return candidate.matches(e) })
	var err error
	switch {
	case i >= 0:
		err = f.open(formats[i], e)
	case f.ScanAll && isText(e):
		err = f.open(sourceCode{}, e)
	case f.ScanAll:
		err = f.open(executable{}, e)
	}
	if err == nil && f.results == before {
		if err = nearMiss(e, i >= 0); err == nil {
			f.emit(e, Found{Skipped: SkipByName(e.name)})
		}
	}
	if err != nil {
		f.fail(e, err)
	}
}

func (f *finder) open(holder format, e *entry) error {
	if e.depth >= f.Nesting {
		return fmt.Errorf("containers nest more than %d deep; raise %s to read it", f.Nesting, setting.Nesting)
	}
	if err := holder.read(f, e); errors.Is(err, errExpanded) {
		return f.expandedError()
	} else if err != nil {
		return fmt.Errorf("damaged %s file: %w", holder.name(), err)
	}
	return nil
}

func (f *finder) tooLarge() error {
	return fmt.Errorf("module is larger than %s; raise %s to read it", humanize.IBytes(uint64(f.ModuleSize)), setting.ModuleSize)
}

func (f *finder) module(e *entry) {
	if e.size > f.ModuleSize {
		f.fail(e, f.tooLarge())
		return
	}
	data := bytes.NewBuffer(e.head)
	if e.random != nil { // only a real file's size can be trusted for allocation
		data.Grow(int(e.size) - len(e.head) + bytes.MinRead)
	}
	_, err := data.ReadFrom(io.LimitReader(e.rest, f.ModuleSize+1-int64(len(e.head))))
	f.found(e, data.Bytes(), err)
}

// found reports a module's bytes, or the reason that there are none.
func (f *finder) found(e *entry, data []byte, err error) {
	switch {
	case errors.Is(err, errExpanded):
		f.fail(e, f.expandedError())
	case err != nil:
		f.fail(e, err)
	case int64(len(data)) > f.ModuleSize:
		f.fail(e, f.tooLarge())
	default:
		f.emit(e, Found{Data: data})
	}
}
