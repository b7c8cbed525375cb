package trial

import (
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// need is why an instruction is in the slice.
type need uint8

const (
	runs     need = 1 << iota
	valued        // its result, or what it stores, is used
	outlives      // its result is used outside its loop, where each invocation has that of its own last turn
	isGoal        // the trials are there to see it run
)

// slice is the instructions that some goals depend on, by value or by control.
type slice struct {
	*flow.Graph
	needs    []need // by position
	pending  []*spv.Instruction
	deciders map[*flow.Block][]*flow.Block // the branches that can avoid a block
	reached  map[*flow.Block]bool
	called   map[*flow.Function]bool
	storages map[*flow.Variable]*storage
}

// storage stands for the variables and pointer parameters that may be the same memory.
type storage struct {
	joined  *storage
	writers []*spv.Instruction
	isRead  bool
}

func (s *slice) storageOf(v *flow.Variable) *storage {
	found := s.storages[v]
	if found == nil {
		found = &storage{}
	}
	for found.joined != nil {
		found = found.joined
	}
	s.storages[v] = found
	return found
}

func isPrivate(class spv.StorageClass) bool {
	return class == spv.StorageClassFunction || class == spv.StorageClassPrivate
}

func isInternal(class spv.StorageClass) bool {
	return isPrivate(class) || class == spv.StorageClassWorkgroup
}

// ownAccesses leaves out those that stand for what a callee or a caller does.
func ownAccesses(g *flow.Graph, in *spv.Instruction) []flow.Access {
	if in.Opcode == spv.OpFunctionCall || in.Opcode == spv.OpReturn || in.Opcode == spv.OpReturnValue {
		return nil
	}
	return g.Accesses(in)
}

func (m *machine) takeSlice(tree []*flow.Function, isWanted func(*spv.Instruction) bool) {
	s := &m.slice
	s.deciders, s.reached = map[*flow.Block][]*flow.Block{}, map[*flow.Block]bool{}
	s.called, s.storages = map[*flow.Function]bool{}, map[*flow.Variable]*storage{}
	for _, f := range tree {
		if len(f.Blocks) == 0 || !f.IsReducible() {
			flow.GiveUp()
		}
		for _, call := range f.Calls {
			s.joinArguments(call)
		}
	}
	for _, f := range tree {
		for _, b := range f.Order {
			if b.Live {
				m.findDecided(b)
				s.survey(b, isWanted)
			}
		}
	}
	for len(s.pending) > 0 {
		in := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		s.follow(in)
	}
}

func (s *slice) joinArguments(call *flow.Call) {
	if call.Opaque() {
		flow.GiveUp()
	}
	for i, id := range call.Arguments {
		given, taken := s.Place(id).Variable, s.Place(call.Callee.Parameters[i]).Variable
		if given != nil && taken != nil && s.storageOf(given) != s.storageOf(taken) {
			s.storageOf(given).joined = s.storageOf(taken)
		}
	}
}

func (m *machine) findDecided(branch *flow.Block) {
	if len(branch.Successors) < 2 {
		return
	}
	for _, b := range branch.Successors {
		for ; b != nil && b != branch.PostDominator(); b = b.PostDominator() {
			m.spend(4)
			m.deciders[b] = append(m.deciders[b], branch)
		}
	}
}

func (s *slice) survey(b *flow.Block, isWanted func(*spv.Instruction) bool) {
	for i := range b.Code {
		in := &b.Code[i]
		if s.IsDebug(in) {
			continue
		}
		if class := s.ValueType(in.Result).StorageClass; class.Known && isInternal(class.V) && s.Place(in.Result).Variable == nil {
			flow.GiveUp() // a pointer that is cast or chosen at run time
		}
		for _, access := range ownAccesses(s.Graph, in) {
			if access.Writes && access.Variable != nil {
				written := s.storageOf(access.Variable)
				written.writers = append(written.writers, in)
			}
		}
		if isWanted(in) {
			s.add(in, runs|isGoal)
		}
	}
}

func (s *slice) add(in *spv.Instruction, why need) {
	had := s.needs[in.Position()]
	s.needs[in.Position()] |= why
	if why&^had&(runs|valued) != 0 {
		s.pending = append(s.pending, in)
	}
}

func (s *slice) use(id spv.ID, user *flow.Block) {
	def := s.Def(id)
	if def == nil || def.Type == 0 || def.Opcode == spv.OpFunction {
		return
	}
	switch home := s.BlockAt(def.Position()); {
	case def.Opcode == spv.OpFunctionParameter:
		s.add(def, runs|valued)
	case home == nil:
	case home.Function == user.Function && !home.Loop.Contains(user):
		s.add(def, runs|valued|outlives)
	default:
		s.add(def, runs|valued)
	}
}

func (s *slice) reach(b *flow.Block) {
	if s.reached[b] {
		return
	}
	s.reached[b] = true
	for _, branch := range s.deciders[b] {
		s.add(branch.Terminator(), runs)
	}
	if !s.called[b.Function] {
		s.called[b.Function] = true
		for _, call := range b.Function.Callers {
			s.add(call.Instruction, runs)
		}
	}
}

func (s *slice) follow(in *spv.Instruction) {
	b, isValued := s.BlockAt(in.Position()), s.needs[in.Position()]&valued != 0
	if b == nil {
		s.followParameter(in)
		return
	}
	s.reach(b)
	switch in.Opcode {
	case spv.OpPhi:
		for id, parent := range reflect.PhiInputs(in) {
			if from := s.Block(parent); from != nil && from.Takes(b) {
				s.add(from.Terminator(), runs)
				s.use(id, from)
			}
		}
	case spv.OpFunctionCall:
		for _, exit := range s.CallAt(in).Callee.Order {
			if isValued && exit.Live && exit.Returns() {
				s.add(exit.Terminator(), runs)
			}
		}
	case spv.OpStore:
		store := spv.As[spv.InstStore](in)
		s.use(store.Pointer, b)
		if isValued {
			s.use(store.Object, b)
		}
	default:
		s.followOperands(in, b, isValued)
	}
}

func (s *slice) followOperands(in *spv.Instruction, b *flow.Block, isValued bool) {
	isAccess := len(ownAccesses(s.Graph, in)) > 0
	for id := range reflect.IDs(in) {
		if isValued || !isAccess || flow.IsPointer(s.ValueType(id)) {
			s.use(id, b)
		}
	}
	for _, access := range ownAccesses(s.Graph, in) {
		if isValued && access.Reads && access.Variable != nil {
			s.read(access.Variable)
		}
	}
}

// read takes in the writes of a variable. Of memory outside the workgroup, it is enough to know that they happen.
func (s *slice) read(v *flow.Variable) {
	read := s.storageOf(v)
	if read.isRead {
		return
	}
	read.isRead = true
	for _, writer := range read.writers {
		s.add(writer, runs)
		if isInternal(v.Class) {
			s.add(writer, valued)
		}
	}
}

func (s *slice) followParameter(in *spv.Instruction) {
	parameter := flow.Value{ID: in.Result}
	if f := s.Receiver(parameter); f != nil {
		for _, call := range f.Callers {
			if given, ok := s.Passed(parameter, call); ok {
				s.use(given.ID, call.Block)
			}
		}
	}
}
