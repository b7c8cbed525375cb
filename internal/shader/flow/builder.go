package flow

import (
	spv "github.com/spvdb/spvdb/spvparse"
)

// builder adds one function at a time to the graph, callees first.
type builder struct {
	*Graph
	contents []interval // by Version.Index

	function *Function
	body     *body
	paths    paths
	merges   []merge
	ending   nodeID // that the function ends the invocation

	block   *Block
	in      *spv.Instruction
	control nodeID // the reaching of in

	selection selection
	scratch   []nodeID
}

// plain returns a node for a value made by the instruction at hand.
func (b *builder) plain() node {
	position := b.in.Position()
	return node{position: int32(position), block: b.blockAt[b.block.Position()], admits: everything}
}

func (b *builder) ofKind(kind nodeKind, link int) node {
	n := b.plain()
	n.kind, n.link = kind, int32(link)
	if kind == controlNode {
		n.admits = ofControl
	}
	return n
}

// changing marks a node as one that can differ on each turn of the loops around the block at hand.
func (b *builder) changing(n node) node {
	n.loop = loopNumber(b.block.Loop)
	return n
}

func (b *builder) moveTo(block *Block, in *spv.Instruction) { b.block, b.in = block, in }

func (b *builder) moveToEntry() { b.moveTo(b.function.Blocks[0], &b.function.Body[0]) }

func (b *builder) buildFunction(f *Function) {
	b.function, b.body, b.merges = f, &b.bodies[f.Index], b.merges[:0]
	firstEdge := len(b.edges)
	b.moveToEntry()
	b.receive()
	b.ending = b.addNode(b.ofKind(controlNode, 0))
	b.connectBlocks()
	for _, block := range f.Order {
		if block.Live {
			b.buildBlock(block)
		}
	}
	b.moveToEntry()
	results := b.mergeResults()
	same := b.finishMerges()
	b.giveBack(results, same)
	b.connectLoopExits(firstEdge, same)
}

// receive makes the inward ports.
func (b *builder) receive() {
	f := b.function
	first := b.addNode(b.ofKind(formalIn, f.Index))
	for _, id := range f.Parameters {
		b.define(id, b.keepPorts(b.addNodes(b.widthOf(id), b.ofKind(formalIn, f.Index))))
	}
	for _, shared := range b.Summary(f).Shared {
		if shared.Initial != nil {
			scalars := b.addNodes(b.width(shared.Variable.Type), b.ofKind(formalIn, f.Index))
			b.contents[shared.Initial.Index] = b.keepPorts(scalars)
		}
	}
	b.body.in = ports{first, len(b.nodes) - int(first)}
}

func (b *builder) buildBlock(block *Block) {
	b.moveTo(block, &block.Code[0])
	b.control = b.body.reaching.at(block.Index)
	for _, version := range b.Merges(block) {
		b.contents[version.Index] = b.mergeVersions(version)
	}
	for i := 1; i < len(block.Code); i++ {
		b.in = &block.Code[i]
		b.buildInstruction()
	}
	if condition := block.Condition(); condition != 0 {
		b.connectAll(b.list(b.value(condition)), b.body.branches.at(block.Index))
	}
	if block.Ends() {
		b.connect(b.control, b.ending)
	}
}

// result is the value behind some outward ports.
type result struct {
	value  interval
	shared *Shared // nil for what the function returns
}

func (b *builder) mergeResults() []result {
	var returns []*Block
	for _, block := range b.function.Order {
		if block.Live && block.Returns() {
			returns = append(returns, block)
		}
	}
	b.paths.returns = returns
	inputs := make([]interval, len(returns))
	for i, block := range returns {
		inputs[i] = b.value(block.Returned())
	}
	results := []result{{value: b.mergeAtExit(inputs, b.widthOf(b.function.ID))}}
	shared := b.Summary(b.function).Shared
	for s := range shared {
		if !shared[s].Written || shared[s].Initial == nil {
			continue
		}
		for i, block := range returns {
			inputs[i] = b.content(b.Accesses(block.Terminator())[s].Before)
		}
		results = append(results, result{b.mergeAtExit(inputs, b.width(shared[s].Variable.Type)), &shared[s]})
	}
	return results
}

// giveBack makes the outward ports.
func (b *builder) giveBack(results []result, same aliases) {
	port := b.ofKind(formalOut, b.function.Index)
	first := b.addNode(port)
	b.connect(b.ending, first)
	unchanged := []bool{false}
	for _, r := range results {
		scalars := b.addNodes(r.value.len(), port)
		for i, leaf := range b.list(r.value) {
			b.connect(leaf, scalars.at(i))
			unchanged = append(unchanged, r.shared != nil && same.of(leaf) == b.list(b.content(r.shared.Initial))[i])
		}
		if r.shared != nil && r.shared.Variable.Class == spv.StorageClassOutput {
			b.body.outputs = append(b.body.outputs, outputPorts{r.shared.Variable, scalars})
		}
	}
	b.body.out, b.body.unchanged = ports{first, len(unchanged)}, unchanged
}

// buildCall joins a call to its callee's ports, in the order that [body] gives.
func (b *builder) buildCall(call *Call) {
	callee, shared := &b.bodies[call.Callee.Index], b.Summary(call.Callee).Shared
	accesses := b.Accesses(call.Instruction)
	given := []nodeID{b.control}
	for i, id := range call.Arguments {
		given = append(given, b.list(b.widen(b.value(id), b.widthOf(call.Callee.Parameters[i])))...)
	}
	before := make([]interval, len(shared))
	for i, s := range shared {
		if s.Initial != nil {
			before[i] = b.widen(b.read(accesses[i], pointerFor(s, call)), b.width(s.Variable.Type))
			given = append(given, b.list(before[i])...)
		}
	}
	index := len(b.sites)
	in := b.addNodes(callee.in.count, b.ofKind(actualIn, index))
	out := b.addNodes(callee.out.count, b.changing(b.ofKind(actualOut, index)))
	b.sites, callee.sites = append(b.sites, site{call, in, out}), append(callee.sites, int32(index))
	for i, leaf := range given {
		b.connect(leaf, in.at(i))
	}
	returned := ports{out.at(1), b.widthOf(call.Callee.ID)}
	b.define(call.Result, b.keepPorts(returned))
	next := 1 + returned.count
	for i, s := range shared {
		if !s.Written || s.Initial == nil {
			b.keepContent(accesses[i])
			continue
		}
		after := b.keep(b.list(before[i])...)
		for leaf := range after.len() {
			if !callee.unchanged[next] {
				b.list(after)[leaf] = out.at(next)
			}
			next++
		}
		b.write(accesses[i], pointerFor(s, call), after)
	}
	if b.Summary(call.Callee).MayEnd {
		b.resumeAfter(out.first)
	}
}

// keepContent gives the version that an access makes, if it makes one, the content of the one before.
func (b *builder) keepContent(access Access) {
	if access.After != nil {
		b.contents[access.After.Index] = b.content(access.After.Previous)
	}
}

func pointerFor(s Shared, call *Call) spv.ID {
	if s.Variable.Parameter >= 0 {
		return call.Arguments[s.Variable.Parameter]
	}
	return s.Variable.ID
}

func (b *builder) define(id spv.ID, value interval) { b.values[b.Def(id).Position()] = value }

// value returns the leaves of a result. One that is not defined yet, as only in a damaged module, is undefined.
func (b *builder) value(id spv.ID) interval {
	def := b.Def(id)
	if def == nil {
		return b.keep(undefined)
	}
	value := &b.values[def.Position()]
	if value.len() > 0 {
		return *value
	}
	switch v := b.Place(id).Variable; {
	case v != nil && v.ID == id && !v.Followed:
		*value = b.keep(b.holder(v).whole)
	case def.Opcode != spv.OpUndef && b.blockAt[def.Position()] == 0:
		*value = b.keep(b.addNode(node{position: int32(def.Position()), kind: constantNode}))
	default:
		*value = b.keep(undefined)
	}
	return *value
}

// content returns the leaves of a version. Only the initial one of a local variable is made here.
func (b *builder) content(v *Version) interval {
	if b.contents[v.Index].len() == 0 {
		b.contents[v.Index] = b.value(v.Variable.Initializer)
	}
	return b.contents[v.Index]
}

// combine returns a node that depends on all of these values.
func (b *builder) combine(ids []spv.ID) nodeID {
	if len(ids) == 0 {
		return undefined
	}
	n := b.addNode(b.plain())
	for _, id := range ids {
		b.connectAll(b.list(b.value(id)), n)
	}
	return n
}
