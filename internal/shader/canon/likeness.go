package canon

import (
	"sync"

	spv "github.com/spvdb/spvdb/spvparse"
)

// Signature is the multiset of one module's features, ready to be compared with many others.
// It is safe for concurrent use.
//
// Each instruction of a function gives two features: its operation and type, and those together with
// the operations, constants and variables that feed it. Each global variable and entry point gives one.
type Signature struct {
	index  map[shape]int32
	counts []int32
	size   int
}

// SignatureOf returns a module's signature.
func SignatureOf(m *spv.Module) *Signature {
	s := &Signature{index: map[shape]int32{}}
	for _, feature := range new(featureReader).features(m) {
		i, seen := s.index[feature]
		if !seen {
			i = int32(len(s.counts))
			s.index[feature] = i
			s.counts = append(s.counts, 0)
		}
		s.counts[i]++
		s.size++
	}
	return s
}

// Likeness returns the Jaccard index of the two modules' features: 1 if they are the same, and 0 if they share none.
func (s *Signature) Likeness(m *spv.Module) float64 {
	r := featureReaders.Get().(*featureReader)
	defer featureReaders.Put(r)
	features := r.features(m)
	r.unmatched = append(r.unmatched[:0], s.counts...)
	shared := 0
	for _, feature := range features {
		if i, has := s.index[feature]; has && r.unmatched[i] > 0 {
			r.unmatched[i]--
			shared++
		}
	}
	if len(features)+s.size == 0 {
		return 1
	}
	return float64(shared) / float64(len(features)+s.size-shared)
}

type featureReader struct {
	outline
	shapes    []shape // by position
	found     []shape
	unmatched []int32
}

var featureReaders = sync.Pool{New: func() any { return new(featureReader) }}

func (r *featureReader) features(m *spv.Module) []shape {
	r.read(m, isDebugOrNonSemanticSet)
	r.shapes = zeroed(r.shapes, len(m.Instructions))
	r.found = r.found[:0]
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; r.nodes[i].role {
		case roleEntryPoint:
			r.found = append(r.found, shape(in.Opcode).with(shape(spv.As[spv.InstEntryPoint](in).ExecutionModel)))
		case roleAlways:
			r.shapes[i] = r.decoratedShape(in, r.shapeOfID)
			r.found = append(r.found, r.shapes[i])
		case roleIfUsed:
			if in.Result != 0 && !isExtended(in.Opcode) {
				r.shapes[i] = shapeOf(in, r.shapeOfID)
			}
		case roleBody:
			fed := shapeOf(in, r.shapeOfID)
			r.shapes[i] = r.operationOf(in)
			r.found = append(r.found, r.shapes[i], fed.with(0))
		}
	}
	return r.found
}

func (r *featureReader) operationOf(in *spv.Instruction) shape {
	s := shape(in.Opcode).with(r.shapeOfID(in.Type))
	if isExtended(in.Opcode) {
		extended, _ := in.ExtInst()
		s = s.with(shape(extended.Number))
	}
	return s
}

// shapeOfID is 0 for what is defined later, such as the target of a branch.
func (r *featureReader) shapeOfID(id spv.ID) shape {
	if def := r.Def(id); def != nil {
		return r.shapes[def.Position()]
	}
	return 0
}
