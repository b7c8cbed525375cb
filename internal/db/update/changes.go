package update

import (
	"encoding/binary"
	"iter"

	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/input/walk"
)

// change is a file that has to be read.
type change struct {
	walk.Entry
	scope *scope
	old   ledger.Input
	known bool
}

// changeList holds a scope's changes in some 40 bytes each, as there may be millions. Each path is
// kept as what it adds to the one before.
type changeList struct {
	count    int
	data     []byte
	last     string
	failures map[int]walk.Entry
}

func (l *changeList) add(e walk.Entry, old ledger.Input, known bool) {
	shared := 0
	for shared < min(len(l.last), len(e.Path)) && l.last[shared] == e.Path[shared] {
		shared++
	}
	if !known {
		old.ID = -1
	}
	for _, n := range []int64{e.Stamp, old.ID, old.Digest, int64(shared), int64(len(e.Path) - shared)} {
		l.data = binary.AppendVarint(l.data, n)
	}
	if e.Err != nil {
		if l.failures == nil {
			l.failures = map[int]walk.Entry{}
		}
		l.failures[l.count] = e
	}
	l.data, l.last, l.count = append(l.data, e.Path[shared:]...), e.Path, l.count+1
}

func (s *scope) eachChange() iter.Seq[*change] {
	return func(yield func(*change) bool) {
		data, path := s.changes.data, ""
		next := func() int64 {
			value, n := binary.Varint(data)
			data = data[n:]
			return value
		}
		for i := range s.changes.count {
			c := &change{Entry: s.changes.failures[i], scope: s}
			c.Stamp, c.old.ID, c.old.Digest = next(), next(), next()
			shared, added := next(), next()
			path, data = path[:shared]+string(data[:added]), data[added:]
			c.Path, c.known = path, c.old.ID >= 0
			if !yield(c) {
				return
			}
		}
	}
}
