package flow

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// merge is a value that is one of several, as paths join. Its edges wait until its function is
// built, because only then is it known which of its scalars are the same on every path.
type merge struct {
	nodes  ports
	join   *Block // nil for the function's exit
	inputs []interval
	// At the start of a loop some inputs do not exist yet. They are then read from one of these.
	version *Version
	phi     *spv.Instruction
}

func isReentered(join *Block) bool {
	return slices.ContainsFunc(join.Predecessors, func(from *Block) bool { return from.Takes(join) && from.order >= join.order })
}

func (b *builder) mergeVersions(version *Version) interval {
	return b.startMerge(merge{join: b.block, version: version}, b.width(version.Variable.Type))
}

func (b *builder) mergePhi() interval {
	return b.startMerge(merge{join: b.block, phi: b.in}, b.widthOf(b.in.Result))
}

func (b *builder) mergeAtExit(inputs []interval, width int) interval {
	return b.widen(b.startMerge(merge{inputs: slices.Clone(inputs)}, width), width)
}

func (b *builder) readInputs(m *merge) {
	if m.version != nil {
		for _, input := range m.version.Inputs {
			if input != nil {
				m.inputs = append(m.inputs, b.content(input))
			}
		}
	}
	if m.phi != nil {
		for id, parent := range reflect.PhiInputs(m.phi) {
			if from := b.Block(parent); from != nil && from.Takes(m.join) {
				m.inputs = append(m.inputs, b.value(id))
			}
		}
	}
	m.version, m.phi = nil, nil
}

func (b *builder) startMerge(m merge, width int) interval {
	if m.join == nil || !isReentered(m.join) {
		b.readInputs(&m)
		if len(m.inputs) == 0 {
			return b.keep(undefined)
		}
		differs := func(input interval) bool { return !slices.Equal(b.list(input), b.list(m.inputs[0])) }
		if !slices.ContainsFunc(m.inputs, differs) {
			return m.inputs[0]
		}
		if !slices.ContainsFunc(m.inputs, func(input interval) bool { return input.len() > 1 }) {
			width = 1
		}
	}
	m.nodes = b.addNodes(width, b.changing(b.plain()))
	b.reserve(4 + len(m.inputs))
	b.merges = append(b.merges, m)
	return b.keepPorts(m.nodes)
}

// aliases maps each scalar of a merge that has just one input, itself aside, to that input.
type aliases map[nodeID]nodeID

func (a aliases) of(n nodeID) nodeID {
	last := n
	for next, ok := a[last]; ok; next, ok = a[last] {
		last = next
	}
	for n != last {
		n, a[n] = a[n], last
	}
	return last
}

// finishMerges connects each merge to its inputs, and to the branches that choose among them.
func (b *builder) finishMerges() aliases {
	for i := range b.merges {
		m := &b.merges[i]
		b.readInputs(m)
		for j, input := range m.inputs {
			m.inputs[j] = b.widen(input, m.nodes.count)
		}
	}
	same := b.findAliases()
	for i := range b.merges {
		m := &b.merges[i]
		for leaf := range m.nodes.count {
			n := m.nodes.at(leaf)
			partlySet := false
			for _, input := range m.inputs {
				b.connect(b.list(input)[leaf], n)
				partlySet = partlySet || b.list(input)[leaf] == undefined
			}
			if _, isAlias := same[n]; !isAlias {
				b.connectChoice(m.join, n)
			} else if partlySet {
				// Invocations cannot be said to differ in an undefined value, but the branch does set it.
				gate := b.addNode(node{block: b.nodes[n].block, kind: controlNode, admits: influence})
				b.connectChoice(m.join, gate)
				b.connect(gate, n)
			}
		}
	}
	return same
}

func (b *builder) findAliases() aliases {
	const rounds = 8 // one for each loop of a nest
	var same aliases
	for round, found := 0, true; found && round < rounds; round++ {
		found = false
		for i := range b.merges {
			m := &b.merges[i]
			for leaf := range m.nodes.count {
				n := m.nodes.at(leaf)
				if _, known := same[n]; known {
					continue
				}
				if only, ok := b.onlyInput(m, leaf, same); ok {
					if same == nil {
						same = aliases{}
					}
					same[n], found = only, true
				}
			}
		}
	}
	return same
}

func (b *builder) onlyInput(m *merge, leaf int, same aliases) (only nodeID, ok bool) {
	b.spend(len(m.inputs))
	for _, input := range m.inputs {
		switch n := same.of(b.list(input)[leaf]); {
		case n == undefined || n == only || n == m.nodes.at(leaf):
		case only != undefined:
			return undefined, false
		default:
			only = n
		}
	}
	return only, true
}

// connectChoice makes n depend on the way by which control comes to join. That a loop is on its
// first turn or a later one is no such choice: the invocations that are there together agree on it.
func (b *builder) connectChoice(join *Block, n nodeID) {
	if join == nil {
		b.connect(b.exitChoice(), n)
		return
	}
	if !isReentered(join) {
		b.connect(b.choice(join), n)
		return
	}
	b.spend(len(join.Predecessors))
	if len(liveEdgesInto(join, false)) > 1 {
		b.connect(b.choice(join), n)
	}
	if latches := liveEdgesInto(join, true); len(latches) > 1 {
		b.connect(b.choiceAmong(latches, join), n)
	}
}
