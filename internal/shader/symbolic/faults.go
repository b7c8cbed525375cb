package symbolic

import (
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// pendingFault travels with a value until that has an effect. A value that is dropped, or that a
// selection passes over, harms nothing.
type pendingFault struct {
	*Fault
	when cond
}

type faultKey struct {
	kind       Kind
	at, source *spv.Instruction
}

const mostPending = 8 // for one value; any more are taken to have an effect

func (f *Fault) key() faultKey { return faultKey{f.Kind, f.At, f.Source} }

// possible reports whether some input brings the run here with the condition met. What holds on
// every path to here needs only some path, unless that may be what guards it.
func (m *machine) possible(c cond, mayBeGuarded bool) bool {
	both := m.and(m.when, c)
	if both != m.when || mayBeGuarded {
		both = m.beyondDoubt(both)
	}
	return m.satisfiable(both)
}

// decidingTest returns a test on which the condition depends here, or nil if it always holds.
func (m *machine) decidingTest(c cond) *spv.Instruction {
	c = m.restrict(c, m.when)
	if sure := m.beyondDoubt(c); sure != never {
		c = sure
	}
	if c <= always {
		return nil
	}
	return &m.Instructions[m.atoms[m.nodes[c].atom].position]
}

// raise returns the faults of a value that the current instruction makes undefined under a condition.
func (m *machine) raise(when cond, f Fault) int32 {
	if when == never {
		return 0
	}
	if f.At == nil {
		f.At = m.current
	}
	if m.reported[f.key()] != nil || !m.possible(when, f.Counted) {
		return 0
	}
	fault := f
	fault.Entry, fault.Call, fault.Condition = m.entry, m.frame.call, m.decidingTest(when)
	return m.newPending([]pendingFault{{&fault, when}})
}

func (m *machine) newPending(list []pendingFault) int32 {
	if len(list) == 0 {
		return 0
	}
	m.spend(len(list))
	m.pending = append(m.pending, list)
	return int32(len(m.pending) - 1)
}

func (m *machine) unite(a, b int32) int32 {
	if a == 0 || b == 0 || a == b {
		return max(a, b)
	}
	list := slices.Clone(m.pending[a])
	for _, p := range m.pending[b] {
		same := slices.IndexFunc(list, func(q pendingFault) bool { return q.key() == p.key() })
		switch {
		case same >= 0:
			list[same].when = m.or(list[same].when, p.when)
		case len(list) < mostPending:
			list = append(list, p)
		default:
			m.confirm(p)
		}
	}
	if slices.Equal(list, m.pending[a]) {
		return a
	}
	return m.newPending(list)
}

// gateFaults keeps faults only where a condition holds.
func (m *machine) gateFaults(faults int32, when cond) int32 {
	if faults == 0 || when == always || m.coarse {
		return faults
	}
	var list []pendingFault
	for _, p := range m.pending[faults] {
		p.when = m.and(p.when, when)
		if p.when != never && m.reported[p.key()] == nil {
			list = append(list, p)
		}
	}
	return m.newPending(list)
}

func (m *machine) gateFaultsUnless(faults int32, when cond) int32 {
	if faults == 0 {
		return 0
	}
	return m.gateFaults(faults, m.not(when))
}

// faultsIn returns the faults of v and its parts.
func (m *machine) faultsIn(v value) int32 {
	faults := v.faults
	if v.flags&taintedParts != 0 {
		m.spend(1 + v.length()/copiesPerStep)
		for _, part := range m.partsOf(v) {
			faults = m.unite(faults, m.faultsIn(part))
		}
	}
	return faults
}

// use returns the faults of what the current instruction computes from all of v.
func (m *machine) use(v value) int32 {
	if !v.tainted() {
		return 0
	}
	unset := m.unsetIn(v)
	faults := m.faultsIn(v)
	return m.unite(faults, m.raiseUnset(m.orSpoiled(unset.any, unset.origin, faults), unset.origin, false))
}

// useCopy is [machine.use] for a value that is only copied, where unset padding is common.
func (m *machine) useCopy(v value) int32 {
	if !v.tainted() {
		return 0
	}
	unset := m.unsetIn(v)
	faults := m.faultsIn(v)
	return m.unite(faults, m.raiseUnset(m.orSpoiled(unset.any, unset.origin, faults), unset.origin, unset.all != unset.any))
}

// orSpoiled widens where a value is unset to everywhere, if on all other paths it was computed from the same
// unset variable. A sum that has no start is then undefined whatever the tests around its terms are.
func (m *machine) orSpoiled(unset cond, origin, faults int32) cond {
	if unset <= always || faults == 0 {
		return unset
	}
	variableOf := func(source *spv.Instruction) spv.ID {
		if source.Opcode == spv.OpLoad {
			return m.Root(spv.As[spv.InstLoad](source).Pointer)
		}
		return source.Result
	}
	either := unset
	for _, p := range m.pending[faults] {
		if p.Kind == Uninitialized && variableOf(p.Source) == variableOf(&m.Instructions[origin]) {
			either = m.or(either, p.when)
		}
	}
	if m.andNot(m.when, either) == never {
		return always
	}
	return unset
}

func (m *machine) raiseUnset(when cond, origin int32, partial bool) int32 {
	return m.raise(when, Fault{Kind: Uninitialized, Source: &m.Instructions[origin], Partial: partial})
}

// unsetParts says where any and where all of a value is unset on the current paths.
type unsetParts struct {
	any, all cond
	origin   int32
}

func (m *machine) unsetIn(v value) unsetParts {
	if v.flags&taintedParts == 0 {
		here := m.restrict(v.unset, m.when)
		return unsetParts{here, here, v.origin}
	}
	m.spend(1 + v.length()/copiesPerStep)
	whole := unsetParts{never, always, 0}
	for _, part := range m.partsOf(v) {
		unset := m.unsetIn(part)
		if whole.any == never {
			whole.origin = unset.origin
		}
		whole.any, whole.all = m.or(whole.any, unset.any), m.and(whole.all, unset.all)
	}
	return whole
}

// report takes faults as having had an effect.
func (m *machine) report(faults int32) {
	for _, p := range m.pending[faults] {
		m.confirm(p)
	}
}

func (m *machine) confirm(p pendingFault) {
	if m.reported[p.key()] == nil && m.possible(p.when, false) {
		m.reported[p.key()] = p.Fault
		m.results.Faults = append(m.results.Faults, p.Fault)
	}
}

// forget returns a stand-in for a value that the run stops following, and takes it to be written.
func (m *machine) forget(v value) value {
	m.report(m.faultsIn(v))
	m.escape(v)
	return m.doubt()
}

func (m *machine) unsetValue(source *spv.Instruction) value {
	v := m.doubt()
	v.unset, v.origin = always, int32(source.Position())
	return v
}
