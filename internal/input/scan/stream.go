package scan

import (
	"context"
	"iter"
)

// Pages returns the next few items each time that it is called, and none at the end.
type Pages[K any] func() ([]Item[K], error)

// Stream is a scan whose results are asked for one by one. Its pages are read on the goroutine
// that asks, so they may come from a connection which that goroutine is using.
type Stream[K, V any] struct {
	pages   Pages[K]
	waiting []Item[K]      // read, and not handed over yet
	feed    chan []Item[K] // nil after the last page
	results chan Result[K, V]
	stop    context.CancelFunc
	err     error // set before results is closed
}

// Pages and results queue up, so that the workers have something to do between two calls of Next.
const (
	queuedPages   = 2
	queuedResults = 1
)

// Stream starts a scan, which must be closed.
func (s Scan[K, V]) Stream(ctx context.Context, pages Pages[K]) *Stream[K, V] {
	ctx, stop := context.WithCancel(ctx)
	feed := make(chan []Item[K], queuedPages)
	stream := &Stream[K, V]{pages: pages, feed: feed, results: make(chan Result[K, V], queuedResults), stop: stop}
	deliver := func(r Result[K, V]) error {
		select {
		case stream.results <- r:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	go func() {
		defer close(stream.results)
		stream.err = s.Run(ctx, fedFrom(ctx, feed), deliver)
	}()
	return stream
}

func fedFrom[K any](ctx context.Context, feed <-chan []Item[K]) Source[K] {
	return func(emit func(Item[K]) error) error {
		for {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case page, more := <-feed:
				if !more {
					return nil
				}
				for _, item := range page {
					if err := emit(item); err != nil {
						return err
					}
				}
			}
		}
	}
}

// Next returns the next result, or false at the end and with an error of the scan as a whole.
func (s *Stream[K, V]) Next() (result Result[K, V], more bool, err error) {
	for {
		if err := s.readPage(); err != nil {
			return result, false, err
		}
		if len(s.feed) < cap(s.feed) { // feeding the workers comes first
			s.feed <- s.waiting
			s.waiting = nil
			continue
		}
		select {
		case s.feed <- s.waiting:
			s.waiting = nil
		case result, more = <-s.results:
			if !more {
				return result, false, s.err
			}
			return result, true, nil
		}
	}
}

func (s *Stream[K, V]) readPage() (err error) {
	if s.feed == nil || s.waiting != nil {
		return nil
	}
	s.waiting, err = s.pages()
	if err == nil && len(s.waiting) == 0 {
		close(s.feed)
		s.feed = nil
	}
	return err
}

// Close stops the workers and waits for them.
func (s *Stream[K, V]) Close() {
	s.stop()
	for range s.results {
	}
}

// All yields the results of a stream, and last of all any error of the scan as a whole.
func (s Scan[K, V]) All(ctx context.Context, pages Pages[K]) iter.Seq2[Result[K, V], error] {
	return func(yield func(Result[K, V], error) bool) {
		stream := s.Stream(ctx, pages)
		defer stream.Close()
		for {
			result, more, err := stream.Next()
			if err != nil {
				yield(result, err)
			}
			if !more || !yield(result, nil) {
				return
			}
		}
	}
}
