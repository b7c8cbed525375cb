// Package scan turns modules' bytes into analysis units on all cores, and delivers what was made
// of them in a fixed order and in bounded memory. Whatever decodes many modules does it here.
package scan

import (
	"context"
	"crypto/sha256"
	"sync"

	"github.com/spvdb/spvdb/internal/base/parallel"
	"github.com/spvdb/spvdb/internal/input/container"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
)

// Item is a module that waits to be scanned. K is what its source knows it by.
type Item[K any] struct {
	Key  K
	Size int // about how many bytes Load returns
	// Load runs on any core. It is nil for an item that only keeps its place in the order.
	Load func() ([]byte, error)
}

// Bytes returns the item for a module that is in memory already, or for none if data is nil.
func Bytes[K any](key K, data []byte) Item[K] {
	if data == nil {
		return Item[K]{Key: key}
	}
	return Item[K]{Key: key, Size: len(data), Load: func() ([]byte, error) { return data, nil }}
}

// Source emits items in the order in which their results are wanted.
type Source[K any] func(emit func(Item[K]) error) error

// Result is what became of one item.
type Result[K, V any] struct {
	Key   K
	Hash  analysis.Hash // only in a scan that has Known
	Value V
	Err   error // this module's alone: it could not be loaded or parsed, or Work failed or panicked
}

// Scan says what to make of each module.
type Scan[K, V any] struct {
	Jobs int // 0 for one a core
	// Work runs on any core. The unit is its own, and may be kept in the value.
	Work func(*analysis.Unit) (V, error)
	// WorkOn takes the place of Work where that needs the key. It does not go with Known.
	WorkOn func(K, *analysis.Unit) (V, error)
	// Release promises that the value holds nothing that [analysis.Unit.Release] spoils.
	Release bool
	// Limits is for modules that are new to spvdb, and nil for stored ones.
	Limits *reflect.Limits
	// Known spares the work for a module that the consumer has had; its value is then zero.
	// With it, copies that are on their way together share one value.
	Known func(analysis.Hash) bool
}

// Run gives consume every result, in order and on one goroutine. The source runs on another.
// It stops at the first error of either.
func (s Scan[K, V]) Run(ctx context.Context, source Source[K], consume func(Result[K, V]) error) error {
	type job struct {
		load   func() ([]byte, error)
		result Result[K, V]
	}
	underway := &copies[V]{byHash: map[analysis.Hash]func() (V, error){}}
	produce := func(_ context.Context, emit parallel.Emit[*job]) error {
		return source(func(item Item[K]) error {
			return emit(&job{load: item.Load, result: Result[K, V]{Key: item.Key}}, item.Size)
		})
	}
	work := func(j *job) {
		if j.load != nil {
			s.process(j.load, &j.result, underway)
		}
		j.load = nil // lets go of the bytes
	}
	return parallel.Run(ctx, s.Jobs, produce, work, func(j *job) error {
		if s.Known != nil {
			defer underway.forget(j.result.Hash)
		}
		return consume(j.result)
	})
}

func (s Scan[K, V]) process(load func() ([]byte, error), r *Result[K, V], underway *copies[V]) {
	data, err := load()
	if err != nil {
		r.Err = err
		return
	}
	if s.WorkOn != nil {
		s.Work = func(u *analysis.Unit) (V, error) { return s.WorkOn(r.Key, u) }
	}
	if s.Known == nil {
		r.Value, r.Err = s.analyse(data, nil)
		return
	}
	r.Hash = sha256.Sum256(data)
	analyse := underway.share(r.Hash, s.Known, func() (V, error) { return s.analyse(data, &r.Hash) })
	if analyse != nil {
		r.Value, r.Err = analyse()
	}
}

func (s Scan[K, V]) analyse(data []byte, hash *analysis.Hash) (V, error) {
	unit, err := s.open(data)
	if err != nil {
		var none V
		return none, err
	}
	if hash != nil {
		unit.KnowHash(*hash)
	}
	value, err := analysis.Guard("the analysis", func() (V, error) { return s.Work(unit) })
	if s.Release && err == nil {
		unit.Release()
	}
	return value, err
}

func (s Scan[K, V]) open(data []byte) (*analysis.Unit, error) {
	if s.Limits == nil {
		return analysis.Open(data)
	}
	unit, err := analysis.Accept(data, *s.Limits)
	if err != nil {
		return nil, container.Diagnose(data, err)
	}
	return unit, nil
}

// copies lets copies of a module share one analysis until the consumer has had the first.
type copies[V any] struct {
	lock   sync.Mutex
	byHash map[analysis.Hash]func() (V, error)
}

// share returns nil for a known module. It asks under the lock, or else the first copy could be
// consumed and forgotten between the question and the lookup.
func (c *copies[V]) share(hash analysis.Hash, known func(analysis.Hash) bool, analyse func() (V, error)) func() (V, error) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if known(hash) {
		return nil
	}
	if c.byHash[hash] == nil {
		c.byHash[hash] = sync.OnceValues(analyse)
	}
	return c.byHash[hash]
}

func (c *copies[V]) forget(hash analysis.Hash) {
	c.lock.Lock()
	defer c.lock.Unlock()
	delete(c.byHash, hash)
}
