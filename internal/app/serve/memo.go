package serve

import (
	"slices"
	"sync"
)

// memo keeps the last few results of some slow work. Requests that want the same one share the work.
type memo[T any] struct {
	mu      sync.Mutex
	entries []*memoEntry[T] // the most recently used first
}

type memoEntry[T any] struct {
	state, key string
	result     func() (T, error)
}

const mostRemembered = 4

// get returns the result for a key in one state of the database. It forgets other states, and failures.
func (m *memo[T]) get(state, key string, work func() (T, error)) (T, error) {
	entry := m.use(&memoEntry[T]{state, key, sync.OnceValues(work)})
	result, err := entry.result()
	if err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.entries = slices.DeleteFunc(m.entries, func(e *memoEntry[T]) bool { return e == entry })
	}
	return result, err
}

func (m *memo[T]) use(fresh *memoEntry[T]) *memoEntry[T] {
	m.mu.Lock()
	defer m.mu.Unlock()
	entries := []*memoEntry[T]{fresh}
	for _, e := range m.entries {
		switch {
		case e.state != fresh.state:
		case e.key == fresh.key:
			entries[0] = e
		case len(entries) < mostRemembered:
			entries = append(entries, e)
		}
	}
	m.entries = entries
	return entries[0]
}
