package trial

import (
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

type accessKind uint8

const (
	reading accessKind = iota
	writing
	atomicReading
	updating  // an atomic that reads and writes
	replacing // an atomic that writes whatever was there
)

func (k accessKind) writes() bool   { return k != reading && k != atomicReading }
func (k accessKind) isAtomic() bool { return k >= atomicReading }
func (k accessKind) defines() bool  { return k == writing || k == replacing }

// cell is one scalar of shared memory. Its fields are stamped with a trial or an epoch, so none needs clearing.
type cell struct {
	bits            uint64
	filled, defined uint32 // the last trials in which it got bits, and in which they did not come from garbage
	storedIn        uint32 // the epoch of the last store
	storedBy        lane
	epoch           uint32
	// The accesses of this epoch: plain reads, plain writes and atomics. Two invocations' are enough for one
	// to differ from the next to come.
	counts  [3]uint8
	touches [3][2]touch
}

type touch struct {
	position int32
	rests    uint16 // the flags of its taint
	lane     lane
	kind     accessKind
}

// watch looks at shared memory. An epoch is the time between two barriers.
type watch struct {
	epoch        uint32
	sinceBarrier taint
	isFenced     bool             // a memory barrier for shared memory has run in this epoch
	unfenced     *spv.Instruction // a barrier of this epoch that does not order shared memory
	isDerailed   bool             // the workgroup has parted at a barrier, so that nothing further means much
	early        []earlyRead
	clashes      map[*spv.Instruction]bool // the stores that changed what another invocation had just stored
	races        []foundRace
	raced        map[[2]int32]int // by the positions of both accesses: an index into races
}

// earlyRead is a read of what is not yet written. A write before the next barrier would make it a race instead.
type earlyRead struct {
	touch
	object  *object
	at      uint64
	isWhole bool // it counts only if none of the variable is written
	rests   taint
}

type foundRace struct {
	Race
	object     *object
	scenario   scenario
	isDefaults bool // it rests on the defaults of specialization constants
}

func (m *machine) startWatch() {
	m.isDerailed = m.scenario.contrary
	m.startEpoch()
}

func (m *machine) startEpoch() {
	m.epoch++
	m.sinceBarrier, m.isFenced, m.unfenced, m.early = m.control, false, nil, m.early[:0]
}

func (m *machine) compileBarrier(in *spv.Instruction) func() {
	operand := func(name string) int64 { return m.Constant(reflect.Operand(in, name)).Count().V }
	fences := spv.MemorySemantics(operand("Semantics"))&spv.MemorySemanticsWorkgroupMemory != 0
	switch {
	case in.Opcode == spv.OpMemoryBarrier:
		return func() { m.isFenced = m.isFenced || fences }
	case in.Opcode != spv.OpControlBarrier || operand("Execution") != int64(spv.ScopeWorkgroup):
		return m.endEpoch // which invocations it orders is not known
	}
	isOldForm := operand("Semantics") == 0 && operand("Memory") == int64(spv.ScopeDevice) // of GLSL's barrier()
	return func() {
		switch {
		case !m.arrive(in):
			m.isDerailed = true
		case fences || m.isFenced || isOldForm:
			m.endEpoch()
		default:
			m.unfenced = in
		}
	}
}

func (m *machine) endEpoch() {
	for _, read := range m.early {
		if !m.isDerailed && m.staysUnwritten(read) {
			m.doubtRead(read)
		}
	}
	m.startEpoch()
}

// passOver notes writes that another input might have let happen.
func (m *machine) passOver(pointers []*word) {
	m.spend(len(pointers))
	for _, pointer := range pointers {
		if o := pointer.object; o != nil && o.cells != nil {
			o.mayBeWritten = true
		}
	}
}

func (m *machine) content(c *cell, reader *spv.Instruction, t *reflect.Type) uint64 {
	if c.filled != m.trial {
		return m.garbage(reader.Position(), t)
	}
	return c.bits
}

func (m *machine) storeShared(in *spv.Instruction, o *object, pointer *word, value []word) {
	t, _ := summarise(value)
	o.taint |= (t | pointer.taint) &^ (inArray | byLane | counted)
	m.spend(len(m.active) * len(value))
	clashes := false
	for i := range value {
		for _, l := range m.active {
			if at := pointer.at(l) + uint64(i); at < uint64(len(o.cells)) {
				c := &o.cells[at]
				clashes = clashes || c.storedIn == m.epoch && c.storedBy != l && c.bits != value[i].at(l)
				c.bits, c.filled, c.storedIn, c.storedBy = value[i].at(l), m.trial, m.epoch, l
			}
		}
	}
	if clashes {
		m.clashes[in] = true
	}
}

// touch records the running invocations' access to some scalars of shared memory.
func (m *machine) touch(in *spv.Instruction, pointer *word, scalars int, kind accessKind) {
	if m.isProbe || m.isDerailed {
		return
	}
	o, rests := pointer.object, pointer.taint|m.control
	isTold := !pointer.taint.has(unfixed&^steered) && !m.control.has(bySubgroup|byAtomic)
	lanes := m.active
	if !pointer.varies {
		lanes = lanes[:min(len(lanes), 2)]
	}
	if kind.defines() {
		o.isWritten = true
		o.mayBeWritten = o.mayBeWritten || !isTold || pointer.taint.has(specialized|steered)
	}
	mayBeEarly := !kind.defines() && !o.mayBeWritten
	isWhole := !isTold || rests.has(limiting|specialized|guessed) || pointer.taint.has(steered)
	if pointer.taint.has(steered) {
		rests |= doubtful
	}
	m.spend(2 * len(lanes) * scalars)
	for _, l := range lanes {
		access := touch{int32(in.Position()), uint16(rests &^ anyInput), l, kind}
		for at, end := pointer.at(l), min(pointer.at(l)+uint64(scalars), uint64(len(o.cells))); at < end; at++ {
			c := &o.cells[at]
			if kind.defines() {
				c.defined = m.trial
			}
			if mayBeEarly && c.defined != m.trial && (!isWhole || !o.isWritten) {
				m.noteEarly(earlyRead{access, o, at, isWhole, rests})
			}
			if isTold {
				m.record(o, at, access, rests)
			}
		}
	}
}

// noteEarly keeps the first and the last of a run of reads by one instruction.
func (m *machine) noteEarly(read earlyRead) {
	const most = 256
	switch n := len(m.early); {
	case n >= 2 && m.early[n-1].position == read.position && m.early[n-2].position == read.position:
		m.early[n-1] = read
	case n < most:
		m.early = append(m.early, read)
	}
}

func (m *machine) staysUnwritten(read earlyRead) bool {
	o := read.object
	if o.mayBeWritten || read.isWhole && o.isWritten {
		return false
	}
	c := &o.cells[read.at]
	if c.defined != m.trial {
		return true
	}
	isOwnUpdate := c.counts[writing] == 1 && c.touches[writing][0].lane == read.lane // as in `sum[id] += x`
	return isOwnUpdate
}

func (m *machine) doubtRead(read earlyRead) {
	found := Unwritten{Access: m.accessOf(read.touch), Variable: read.object.Global}
	if m.isDoubted(found.At) {
		return
	}
	found.Witness = m.witness(read.rests, !read.rests.has(guessed|specialized))
	if !read.isWhole {
		found.Part = m.partName(read.object.Type, read.at)
	}
	m.doubts = append(m.doubts, doubt{found.At, m.scenario, func(hasEffect, isExact bool) {
		found.Proven = found.Proven && hasEffect && isExact
		m.results.Unwritten = append(m.results.Unwritten, found)
	}})
}

func (m *machine) accessOf(t touch) Access {
	return Access{&m.Instructions[t.position], int(t.lane), t.kind.writes(), t.kind.isAtomic()}
}

func (m *machine) record(o *object, at uint64, access touch, rests taint) {
	c := &o.cells[at]
	if c.epoch != m.epoch {
		c.epoch, c.counts = m.epoch, [3]uint8{}
	}
	own := min(access.kind, atomicReading)
	for class, count := range c.counts {
		if count == 0 || accessKind(class) == own && own != writing {
			continue
		}
		for _, earlier := range c.touches[class][:count] {
			if earlier.lane != access.lane && (earlier.kind.writes() || access.kind.writes()) {
				m.noteRace(o, at, earlier, access, rests)
				break
			}
		}
	}
	if count := c.counts[own]; count == 0 || count == 1 && c.touches[own][0].lane != access.lane {
		c.touches[own][count] = access
		c.counts[own]++
	}
}

func (m *machine) noteRace(o *object, at uint64, first, second touch, rests taint) {
	const most = 256
	both := taint(first.rests & second.rests)
	rests |= taint(first.rests) | m.sinceBarrier | m.sizeTaint
	// Data may well pick one invocation, and atomics may hand the place from one to the next.
	if both.has(matched) || both.has(selective) && both.has(guessed) || rests.has(byAtomic) {
		return
	}
	areWrites := first.kind == writing && second.kind == writing
	o.isMisfit = o.isMisfit || areWrites && o.cells[at].counts[reading] == 0 && rests.has(specialized)
	isProven := !rests.has(guessed|specialized|doubtful) && (!areWrites || !both.has(selective))
	pair := [2]int32{first.position, second.position}
	i, isKnown := m.raced[pair]
	if isKnown && (m.races[i].Proven || !isProven) || len(m.races) == most {
		return
	}
	if !isKnown {
		i, m.races = len(m.races), append(m.races, foundRace{})
		m.raced[pair] = i
	}
	race := Race{m.witness(rests, isProven), o.Global, m.partName(o.Type, at), m.accessOf(first), m.accessOf(second), m.unfenced}
	m.races[i] = foundRace{race, o, m.scenario, rests.has(specialized)}
}
