// Package parallel runs work on all cores and delivers the results in order.
package parallel

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// Items travel in batches, since most shaders take less time than waking a goroutine does. The
// window bounds the bytes in flight, and so the memory that their results can take.
const (
	batchBytes  = 128 << 10
	batchItems  = 128
	windowBytes = 4 << 20
)

type batch[T any] struct {
	items []T
	bytes int64
	done  chan struct{}
}

// Emit hands on an item that stands for size bytes of input.
type Emit[T any] func(item T, size int) error

// Run calls work on every item that produce emits, on jobs goroutines (0 for one a core), and then
// consume on each in the order emitted, on one goroutine. It stops at the first error.
func Run[T any](ctx context.Context, jobs int, produce func(context.Context, Emit[T]) error, work func(T), consume func(T) error) error {
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	window := int64(max(windowBytes, 4*jobs*batchBytes))
	room := semaphore.NewWeighted(window)
	toWork, toConsume := make(chan *batch[T], window/batchBytes), make(chan *batch[T], window/batchBytes)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer close(toWork)
		defer close(toConsume)
		next := &batch[T]{}
		send := func() error {
			b := next
			next, b.done, b.bytes = &batch[T]{}, make(chan struct{}), min(max(b.bytes, batchBytes), window)
			if err := room.Acquire(ctx, b.bytes); err != nil {
				return err
			}
			toWork <- b // neither blocks: the window holds no more batches than a channel does
			toConsume <- b
			return nil
		}
		err := produce(ctx, func(item T, size int) error {
			next.items, next.bytes = append(next.items, item), next.bytes+int64(size)
			if next.bytes < batchBytes && len(next.items) < batchItems {
				return nil
			}
			return send()
		})
		if err != nil {
			return err
		}
		return send()
	})
	for range jobs {
		group.Go(func() error {
			for b := range toWork {
				for i := 0; i < len(b.items) && ctx.Err() == nil; i++ {
					work(b.items[i])
				}
				close(b.done)
			}
			return nil
		})
	}
	group.Go(func() error {
		for b := range toConsume {
			<-b.done
			if err := ctx.Err(); err != nil {
				return err
			}
			for _, item := range b.items {
				if err := consume(item); err != nil {
					return err
				}
			}
			room.Release(b.bytes)
		}
		return nil
	})
	return group.Wait()
}
