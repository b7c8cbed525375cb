package smolv

import "github.com/spvdb/spvdb/spvparse"

// sense judges the ids that one dialect gives. A nil one ignores them.
type sense struct {
	bound      uint32
	ids        map[uint32]idKind
	faults     int      // what no valid module has
	references []uint32 // to be looked up at the end, as they may point forward
}

type idKind uint8

const (
	undefined idKind = iota
	other
	pointerType
	pointer
)

func newSense(bound uint32) *sense { return &sense{bound: bound, ids: map[uint32]idKind{}} }

func (s *sense) result(op spvparse.Opcode, resultType, id uint32) {
	switch {
	case s == nil:
	case op == spvparse.OpTypePointer:
		s.ids[id] = pointerType
	case s.ids[resultType] == pointerType:
		s.ids[id] = pointer
	default:
		s.ids[id] = other
	}
}

func (s *sense) target(id uint32) {
	if s == nil {
		return
	}
	if id == 0 || id >= s.bound {
		s.faults++
	}
	s.references = append(s.references, id)
}

func (s *sense) operand(op spvparse.Opcode, index int, id uint32) {
	if s == nil {
		return
	}
	if (op == spvparse.OpLoad || op == spvparse.OpStore) && index == 0 && s.ids[id] != pointer {
		s.faults++
	}
	s.references = append(s.references, id)
}

// dangling only breaks ties, as the encoder takes some literals for ids.
func (s *sense) dangling() (count int) {
	for _, id := range s.references {
		if s.ids[id] == undefined {
			count++
		}
	}
	return count
}

func (s *sense) betterThan(rival *sense) bool {
	if s.faults != rival.faults {
		return s.faults < rival.faults
	}
	return s.dangling() < rival.dangling()
}
