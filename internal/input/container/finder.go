package container

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path"
)

// finder reads one file on disk.
type finder struct {
	Options
	deliver  func(Found) error
	stopped  error // from deliver
	expanded int64
	members  map[uint64]uint32 // uses of each path, by its hash: a capture can hold millions
	results  int               // modules and errors so far
	failures int
}

// unreadable is an error that says all there is to say, and that is not to be called damage.
type unreadable struct{ error }

func (e unreadable) Unwrap() error { return e.error }

func unreadablef(layout string, args ...any) error { return unreadable{fmt.Errorf(layout, args...)} }

var errEncrypted = unreadablef("encrypted, so it cannot be checked")

func unknownVersion(what string, version uint32, known string) error {
	return unreadablef("this is %s of version %d, and spvdb reads %s", what, version, known)
}

func (f *finder) emit(e *entry, found Found) {
	if found.Skipped == "" {
		f.results++
	} else if e.incidental {
		return
	}
	found.Member, found.Container, found.Hash = e.member, e.container, cmp.Or(found.Hash, e.hash)
	found.Variant = e.variant
	if f.stopped == nil {
		f.stopped = f.deliver(found)
	}
}

func (f *finder) fail(e *entry, err error) {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err // the row names the file, and this machine's path would differ on another
	}
	if errors.Is(err, errExpanded) {
		err = f.expandedError()
	}
	f.failures++
	f.emit(e, Found{Err: err})
}

// child makes the entry for something inside parent. A repeated name gets a number.
func (f *finder) child(parent *entry, holder format, name string) *entry {
	member := parent.member + "!/" + name
	for uses := f.use(member); uses > 1; uses = f.use(member) {
		member = fmt.Sprintf("%s#%d", member, uses)
	}
	return &entry{
		name: path.Base(name), member: member, container: holder.name(), variant: parent.variant,
		depth: parent.depth + 1, incidental: parent.incidental, size: -1,
	}
}

// use returns how often a path has now been asked for.
func (f *finder) use(member string) uint32 {
	if f.members == nil {
		f.members = map[uint64]uint32{}
	}
	hash := fnv.New64a()
	hash.Write([]byte(member))
	f.members[hash.Sum64()]++
	return f.members[hash.Sum64()]
}

// onlyChild is for a format that wraps one module. An array's name or an offset says enough of it.
func (f *finder) onlyChild(parent *entry, holder format, name string) *entry {
	if parent.embedded != nil || parent.container == (sourceCode{}).name() {
		same := *parent
		return &same
	}
	return f.child(parent, holder, name)
}

// formatOf returns nil for an entry of no known form.
func formatOf(e *entry) format {
	for _, candidate := range formats {
		if candidate.matches(e) {
			return candidate
		}
	}
	return nil
}

// examine accounts for an entry: it reports its modules, an error, or that it is skipped.
func (f *finder) examine(e *entry) {
	if e.head == nil {
		if err := e.readHead(); err != nil {
			f.fail(e, err)
			return
		}
	}
	holder := formatOf(e)
	known := holder != nil
	if !known && f.ScanAll {
		holder = executable{}
		if e.isText() {
			holder = sourceCode{}
		}
	}
	before := f.results
	var err error
	if holder != nil {
		err = f.open(holder, e)
	}
	if err == nil && f.results == before {
		err = nearMiss(e, known)
	}
	switch {
	case err != nil:
		f.fail(e, err)
	case f.results == before:
		f.emit(e, Found{Skipped: SkipByName(e.name)})
	}
}

func (f *finder) open(holder format, e *entry) error {
	if _, isModule := holder.(rawModule); !isModule && e.depth >= f.Nesting {
		return unreadablef("containers nest more than %d deep; raise the nesting limit (--max-nesting) to read it", f.Nesting)
	}
	return describe(holder, holder.read(f, e))
}

// describe words a reader's error, once.
func describe(holder format, err error) error {
	if _, described := errors.AsType[unreadable](err); described || err == nil || errors.Is(err, errExpanded) {
		return err
	}
	return unreadablef("damaged %s file: %w", holder.name(), err)
}
