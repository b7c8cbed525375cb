// Package symbolic runs a module's code on unknown inputs, to find undefined values that reach a result.
//
// Constants are computed, calls are entered, and counted loops are unrolled. Both arms of an unknown
// branch run, and their values are merged under the branch's condition. So a fault has an exact
// condition, and is reported only if some input meets it: a flag that is set beside a variable, or
// a test that is made twice, rules out the paths that cannot happen.
//
// Whatever the run has to approximate is marked as doubtful, and no fault may rest on it.
package symbolic

import (
	"slices"
	"sync"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Kind is a way for a value to be undefined.
type Kind uint8

// The kinds of [Fault].
const (
	Uninitialized Kind = iota
	OutOfBounds
	EdgesOutOfOrder
	BoundsOutOfOrder
	NegativeBase
	ZeroBase
	LongShift
	ZeroDivisor
	LongBitField
	TooManyVertices
	CountSetAgain
	WrittenBeforeCount
)

// Fault is an instruction that gives an undefined value, which then affects what the shader does.
type Fault struct {
	Kind  Kind
	Entry *reflect.EntryPoint // nil in a function that is only exported
	At    *spv.Instruction
	// Condition is a test that decides whether the fault happens. It is nil if reaching At is enough.
	Condition *spv.Instruction
	// Call is the call of the function that holds At, or nil in an entry point's own.
	Call *spv.Instruction

	Source   *spv.Instruction // of Uninitialized: the load, the variable or the OpUndef
	Partial  bool             // of Uninitialized: only some of a value that is merely copied
	Indexed  *reflect.Type    // of OutOfBounds
	Counted  bool             // an operand comes from a loop's counter
	Operands []float64        // the constants at fault; empty where only their order is known
}

// Results is what a run found.
type Results struct {
	Faults  []*Fault
	Outputs []*Output // those that some path leaves unwritten
}

var machines = sync.Pool{New: func() any { return newMachine() }}

// Run runs every entry point and exported function.
func Run(p *flow.Program) (*Results, error) {
	m := machines.Get().(*machine)
	m.load(p)
	for _, e := range p.EntryPoints {
		if err := m.runRoots(e, p.Function(e.Function)); err != nil {
			return nil, err
		}
	}
	exported := slices.DeleteFunc(slices.Clone(p.Functions), func(f *flow.Function) bool { return !f.Linkage.Known })
	if err := m.runRoots(nil, exported...); err != nil {
		return nil, err
	}
	results := m.results
	if m.unload() {
		machines.Put(m)
	}
	return results, nil
}

// runRoots falls back on a coarse run, which keeps no conditions, for code whose conditions grow too large.
func (m *machine) runRoots(e *reflect.EntryPoint, roots ...*flow.Function) error {
	if len(roots) == 0 || roots[0] == nil {
		return nil
	}
	before := *m.results
	for _, coarse := range []bool{false, true} {
		m.start(e, coarse)
		_, err := flow.Bounded(func() (*Results, error) {
			m.runFunctions(roots)
			return m.results, nil
		})
		if err == nil {
			return nil
		}
		*m.results = before
	}
	return flow.ErrTooComplex
}
