package trial

import (
	"math"
	"math/bits"
	"sync"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// taint is what a value, or the reaching of some code, rests on: flags, and above them a bit for each input.
type taint uint64

const (
	byLane      taint = 1 << iota // the local id
	counted                       // an earlier turn of a loop
	outside                       // what the application supplies
	steered                       // the way that a branch on such a value went
	sampled                       // elements of a buffer or image, which can all differ
	specialized                   // the default of a specialization constant
	guessed                       // a result that was made up
	fromShared                    // the content of shared memory
	bySubgroup                    // how the device forms subgroups
	byAtomic                      // the order in which atomics happen
	matched                       // that two values of data are equal, which may hold for one invocation only
	limiting                      // of a branch: it holds the local id or a counter against a value from outside
	selective                     // of a branch: it tests data of each invocation's own
	doubtful                      // of an access: its address is steered, and so may be an input in disguise
	inArray                       // of a pointer: it leads into an array

	firstInput = iota
	anyInput   = ^taint(1<<firstInput - 1)
	// unfixed is all that the module does not fix, given the size of the workgroup.
	unfixed = outside | steered | guessed | fromShared | bySubgroup | byAtomic
)

func (t taint) has(any taint) bool { return t&any != 0 }

// lane is an invocation's local index.
type lane = uint16

// word is one scalar, in every invocation. Numbers are held as package constant takes them. A pointer is an
// object and the number of a scalar in it. A composite is a slice of words.
type word struct {
	bits   uint64   // if all agree
	lanes  []uint64 // otherwise
	varies bool
	taint  taint
	object *object
}

func (w *word) at(l lane) uint64 {
	if w.varies {
		return w.lanes[l]
	}
	return w.bits
}

// set gives a word its values in the running invocations. keep says that the others still need theirs.
// Unless varies, value is asked for one invocation only.
func (m *machine) set(w *word, keep bool, t taint, varies bool, value func(lane) uint64) {
	keep = keep && len(m.active) < m.lanes
	if keep {
		t |= w.taint
	}
	w.taint = t
	if !varies {
		m.spend(1)
		all := value(m.active[0])
		if !keep || !w.varies && w.bits == all {
			w.bits, w.varies = all, false
			return
		}
		value = func(lane) uint64 { return all }
	}
	m.spend(len(m.active))
	m.prepareLanes(w, keep)
	first := value(m.active[0])
	w.lanes[m.active[0]] = first
	var differences uint64
	for _, l := range m.active[1:] {
		x := value(l)
		w.lanes[l] = x
		differences |= x ^ first
	}
	w.bits, w.varies = first, keep || differences != 0
}

func (m *machine) prepareLanes(w *word, keep bool) {
	if w.lanes == nil {
		w.lanes = m.allocate()
	}
	if keep && !w.varies {
		m.spend(m.lanes / 8)
		for l := range w.lanes {
			w.lanes[l] = w.bits
		}
	}
}

func (m *machine) copyWord(to, from *word, keep bool, added taint) {
	to.object = from.object
	if from.varies && len(m.active) == m.lanes {
		m.spend(1 + m.lanes/8)
		m.prepareLanes(to, false)
		copy(to.lanes, from.lanes)
		to.varies, to.taint = true, from.taint|added
		return
	}
	m.set(to, keep, from.taint|added, from.varies, from.at)
}

func (m *machine) copyWords(to, from []word, keep bool, added taint) {
	for i := range min(len(to), len(from)) {
		m.copyWord(&to[i], &from[i], keep, added)
	}
}

// slab is room for the tables of words. Slabs are kept from one module to the next.
type slab [16 * mostLanes]uint64

var slabs = sync.Pool{New: func() any { return new(slab) }}

func (m *machine) allocate() []uint64 {
	const mostSlabs = 256
	if len(m.room) < m.lanes {
		if len(m.slabs) == mostSlabs {
			flow.GiveUp()
		}
		m.slabs = append(m.slabs, slabs.Get().(*slab))
		m.room = m.slabs[len(m.slabs)-1][:]
	}
	table := m.room[:m.lanes]
	m.room = m.room[m.lanes:]
	clear(table)
	return table
}

func (m *machine) release() {
	for _, s := range m.slabs {
		slabs.Put(s)
	}
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd1342543de82ef95)
	return high ^ low
}

// arbitrary makes a value of a type from a hash. Integers are small, as they may bound loops.
func arbitrary(t *reflect.Type, hash uint64) uint64 {
	switch t.Opcode {
	case spv.OpTypeFloat:
		return math.Float64bits(float64(hash%4096)/1024 - 1.5)
	case spv.OpTypeInt:
		return hash % 5
	case spv.OpTypeBool:
		return hash % 2
	}
	return hash
}

// ofType returns a number as a value of a type.
func ofType(t *reflect.Type, x float64) uint64 {
	switch t.Opcode {
	case spv.OpTypeFloat:
		return math.Float64bits(x)
	case spv.OpTypeBool:
		return min(uint64(int64(x)), 1)
	case spv.OpTypeInt:
		return uint64(int64(x)) & (1<<min(t.Number.Width, 64) - 1)
	}
	return uint64(int64(x))
}
