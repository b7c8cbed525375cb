package unpack

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path"
)

// Finder reads one file on disk.
type Finder struct {
	Options
	deliver  func(Found) error
	stopped  error // from deliver
	expanded int64
	members  map[uint64]uint32 // uses of each path, by its hash: a capture can hold millions
	Results  int               // modules and errors so far
	Failures int
}

// NewFinder returns a finder that tells deliver of all that it finds.
func NewFinder(options Options, deliver func(Found) error) *Finder {
	return &Finder{Options: options, deliver: deliver}
}

// ReadFile reports what the file holds, and at least one thing. Its only errors are those of deliver.
func ReadFile(filename string, options Options, deliver func(Found) error) error {
	f := NewFinder(options, deliver)
	e, file, err := OpenEntry(filename)
	if err != nil {
		f.Fail(e, err)
		return f.stopped
	}
	defer file.Close()
	f.Examine(e)
	return f.stopped
}

// unreadable is an error that says all there is to say, and that is not to be called damage.
type unreadable struct{ error }

func (e unreadable) Unwrap() error { return e.error }

func Unreadablef(layout string, args ...any) error { return unreadable{fmt.Errorf(layout, args...)} }

var ErrEncrypted = Unreadablef("encrypted, so it cannot be checked")

func UnknownVersion(what string, version uint32, known string) error {
	return Unreadablef("this is %s of version %d, and spvdb reads %s", what, version, known)
}

func (f *Finder) Emit(e *Entry, found Found) {
	if found.Skipped == "" {
		f.Results++
	} else if e.Incidental {
		return
	}
	found.Member, found.Container, found.Hash = e.Member, e.Container, cmp.Or(found.Hash, e.Hash)
	found.Variant = e.Variant
	if f.stopped == nil {
		f.stopped = f.deliver(found)
	}
}

// withoutPath is for a row, which names the file. This machine's path would differ on another.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (f *Finder) Fail(e *Entry, err error) {
	err = withoutPath(err)
	if errors.Is(err, errExpanded) {
		err = f.expandedError()
	}
	f.Failures++
	f.Emit(e, Found{Err: err})
}

// Child makes the entry for something inside parent. A repeated name gets a number.
func (f *Finder) Child(parent *Entry, holder Format, name string) *Entry {
	member := parent.Member + "!/" + name
	for uses := f.use(member); uses > 1; uses = f.use(member) {
		member = fmt.Sprintf("%s#%d", member, uses)
	}
	return &Entry{
		Name: path.Base(name), Member: member, Container: holder.Name(), Variant: parent.Variant,
		depth: parent.depth + 1, Incidental: parent.Incidental, Size: -1,
	}
}

// use returns how often a path has now been asked for.
func (f *Finder) use(member string) uint32 {
	if f.members == nil {
		f.members = map[uint64]uint32{}
	}
	hash := fnv.New64a()
	hash.Write([]byte(member))
	f.members[hash.Sum64()]++
	return f.members[hash.Sum64()]
}

// OnlyChild is for a format that wraps one module. An array's name or an offset says enough of it.
func (f *Finder) OnlyChild(parent *Entry, holder Format, name string) *Entry {
	if parent.Embedded != nil || parent.Container == (SourceCode{}).Name() {
		same := *parent
		return &same
	}
	return f.Child(parent, holder, name)
}

// FormatOf returns nil for an entry of no known form.
func FormatOf(e *Entry) Format {
	for _, candidate := range formats {
		if candidate.Matches(e) {
			return candidate
		}
	}
	return nil
}

// Examine accounts for an entry: it reports its modules, an error, or that it is skipped.
func (f *Finder) Examine(e *Entry) { f.ExamineAs(nil, e) }

// ExamineAs is [Finder.Examine] for an entry whose container states its format.
func (f *Finder) ExamineAs(holder Format, e *Entry) {
	before := f.Results
	switch err := f.read(holder, e); {
	case err != nil:
		f.Fail(e, err)
	case f.Results == before:
		f.Emit(e, Found{Skipped: SkipByName(e.Name)})
	}
}

// ReadAsIs is for an entry that stands in for the one being read, and leaves the accounting to that.
func (f *Finder) ReadAsIs(e *Entry) error { return f.read(nil, e) }

func (f *Finder) read(holder Format, e *Entry) (err error) {
	if e.Head == nil {
		if err := e.ReadHead(); err != nil {
			return Unreadablef("%w", err)
		}
	}
	if holder == nil {
		holder = FormatOf(e)
	}
	known := holder != nil
	if !known && f.ScanAll {
		holder = Executable{}
		if e.IsText() {
			holder = SourceCode{}
		}
	}
	before := f.Results
	if holder != nil {
		err = f.open(holder, e)
	}
	if err == nil && f.Results == before {
		err = nearMiss(e, known)
	}
	return err
}

// WantsByName is for a package of media, whose members are not opened without cause.
func (f *Finder) WantsByName(name string) bool { return f.ScanAll || ShouldHoldModules(name) }

func (f *Finder) open(holder Format, e *Entry) error {
	if _, isModule := holder.(RawModule); !isModule && e.depth >= f.Nesting {
		return Unreadablef("containers nest more than %d deep; raise the nesting limit (--max-nesting) to read it", f.Nesting)
	}
	return Describe(holder, holder.Read(f, e))
}

// Describe words a reader's error, once.
func Describe(holder Format, err error) error {
	if _, described := errors.AsType[unreadable](err); described || err == nil || errors.Is(err, errExpanded) {
		return err
	}
	return Unreadablef("damaged %s file: %w", holder.Name(), err)
}
