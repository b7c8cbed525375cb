package analysis

import "fmt"

// Guard runs work on one module, and turns a panic in it into that module's error.
func Guard[T any](what string, work func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s failed on this module, which is a fault in spvdb: %v", what, cause)
		}
	}()
	return work()
}

// lazy is the outcome of one analysis. A failure is kept too, so that it never passes for an
// empty result at the second asking.
type lazy[T any] struct {
	done   bool
	result T
	err    error
}

func (l *lazy[T]) get(what string, analyse func() (T, error)) (T, error) {
	if !l.done {
		l.result, l.err = Guard(what, analyse)
		l.done = true
	}
	return l.result, l.err
}
