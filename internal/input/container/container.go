// Package container finds SPIR-V modules in the forms that they ship in: plain files, source
// arrays, archives, engines' own formats and executables, nested in any order.
package container

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spvdb/spvdb/internal/input/provenance"
)

// format is one way of holding modules. One that can lie inside a binary is [embeddable] too.
type format interface {
	// name is the Container of what it holds.
	name() string
	// matches tells from the entry's head and name, and is asked of every file: keep it cheap.
	matches(*entry) bool
	// read finds what the entry holds. What it found before an error is kept. The error is taken
	// for damage, unless it is [unreadable].
	read(*finder, *entry) error
}

// formats is in the order in which they are tried: those with a magic number come first.
var formats = []format{
	rawModule{},
	tarArchive{}, // it starts with a name, which may start like any magic number
	smolvModule{},
	fossilize{},
	godotCache{},
	godotPack{},
	qtResourceFile{},
	capture{},
	filamentMaterial{},
	bgfxShader{},
	zipArchive{},
	sevenZip{},
	gzipStream,
	zstdStream,
	xzStream,
	bzip2Stream,
	lz4Stream,
	damagedTar{},
	unopened{},
	executable{},
	qtShader{},
	qtResource{},
	packedStream{},
	zlibStream{},
	lzmaStream{},
	fossilizeJSON{},
	unknownWrapper{},
	sourceCode{},
}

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
	Member    string             // to append to the file's path: empty, or such as "!/a/b.spv"
	Container string             // the format that directly holds it
	Hash      string             // Fossilize's name for a module or record, in 16 hex digits; else empty
	Variant   provenance.Variant // what it was compiled from, if its container says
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

// Linkable reports whether a later SameAs can name this. The rest need not be remembered, and a
// capture can hold millions.
func (f Found) Linkable() bool { return f.Container == tarArchive{}.name() }

// Read reports what the file holds, and at least one thing. Its only errors are those of deliver.
func Read(filename string, options Options, deliver func(Found) error) error {
	f := &finder{Options: options, deliver: deliver}
	e, file, err := openEntry(filename)
	if err != nil {
		f.fail(e, err)
		return f.stopped
	}
	defer file.Close()
	f.examine(e)
	return f.stopped
}

// openEntry returns a file that the caller closes. The entry is there even with an error.
func openEntry(filename string) (*entry, *os.File, error) {
	e := &entry{name: filepath.Base(filename)}
	// O_NONBLOCK never waits on a pipe, and takes fewer system calls.
	file, err := os.OpenFile(filename, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return e, nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return e, nil, errors.Join(err, file.Close())
	}
	e.rest = io.LimitReader(file, info.Size()) // spares the read that finds the end
	e.random, e.size = file, info.Size()
	return e, file, nil
}
