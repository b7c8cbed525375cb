package wire

import "fmt"

// FailureKind is the words that a failure's reason starts with.
type FailureKind string

// The kinds of failure.
const (
	NotSupported FailureKind = "not supported"
	Incomplete   FailureKind = "incomplete" // a recorded pipeline lacks a part
	Refused      FailureKind = "refused"
	Crashed      FailureKind = "crashed"
	TimedOut     FailureKind = "timed out"
	OutOfMemory  FailureKind = "out of memory"
	Killed       FailureKind = "killed" // from outside, which says nothing of the pipeline
)

// Failure is why one pipeline has no figures.
type Failure struct {
	Kind   FailureKind
	Detail string
}

func (f *Failure) Error() string { return string(f.Kind) + ": " + f.Detail }

// Because returns a failure of this kind.
func (k FailureKind) Because(format string, args ...any) error {
	return &Failure{k, fmt.Sprintf(format, args...)}
}
