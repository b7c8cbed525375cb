package reflect

import (
	"slices"

	spv "github.com/spvdb/spvdb/spvparse"
)

// tables is what a module keeps by id.
type tables struct {
	declared, annotated, traced idIndex

	types       byID[Type]
	constants   byID[Constant]
	variables   byID[Variable]
	functions   byID[Function]
	annotations byID[annotations]
	places      byID[[]place] // where each traced pointer may lead
}

// allocate makes room for what the survey counted, in the memory that m has if that is enough.
func (m *Module) allocate() {
	// The module's length bounds the allocation, whatever numbers its ids have.
	ids := int(min(int64(m.survey.highestID)+1, int64(len(m.Words()))))
	m.declared.reset(ids)
	m.annotated.reset(ids)
	m.traced.reset(ids)

	count := &m.survey.count
	constants := count[roleConstant] + count[roleSpecConstant]
	m.types.reset(&m.declared, count[roleType])
	m.constants.reset(&m.declared, constants)
	m.variables.reset(&m.declared, count[roleVariable])
	m.functions.reset(&m.declared, count[roleFunction])
	m.annotations.reset(&m.annotated, max(count[roleName], count[roleAnnotation]/2))
	m.places.reset(&m.traced, 0)

	m.Types = emptied(m.Types, count[roleType])
	m.Constants = emptied(m.Constants, constants)
	m.Variables = emptied(m.Variables, count[roleVariable])
	m.Functions = emptied(m.Functions, count[roleFunction])
	m.Names = emptied(m.Names, count[roleName])
	m.Decorations = emptied(m.Decorations, count[roleAnnotation])
}

// emptied returns an empty list with room for count. All of its room is zero, if all that lay past
// the end of old was.
func emptied[T any](old []T, count int) []T {
	clear(old)
	return slices.Grow(old[:0], count)
}

// idIndex gives ids their slots, from 1 up. Tables whose ids cannot overlap share one, each with
// its own range of slots.
type idIndex struct {
	dense  []int32 // several times quicker than a map
	sparse map[spv.ID]int32
	taken  int32
}

func (x *idIndex) reset(ids int) { *x = idIndex{dense: emptied(x.dense, ids)[:ids]} }

func (x *idIndex) slot(id spv.ID) int32 {
	if uint64(id) < uint64(len(x.dense)) {
		return x.dense[id]
	}
	return x.sparse[id]
}

func (x *idIndex) bind(id spv.ID, slot int32) {
	if uint64(id) < uint64(len(x.dense)) {
		x.dense[id] = slot
		return
	}
	if x.sparse == nil {
		x.sparse = map[spv.ID]int32{}
	}
	x.sparse[id] = slot
}

// byID holds values for ids, in one allocation.
type byID[T any] struct {
	*idIndex
	first  int32 // the slot of values[0]
	values []T
}

// reset empties the table, and makes room for count values. Only the last table of an index may
// outgrow that, and pointers to its values then last until the next is added.
func (t *byID[T]) reset(index *idIndex, count int) {
	*t = byID[T]{idIndex: index, first: index.taken + 1, values: emptied(t.values, count)}
	index.taken += int32(count)
}

func (t *byID[T]) get(id spv.ID) *T { return t.at(t.slot(id)) }

func (t *byID[T]) at(slot int32) *T {
	if i := uint(slot - t.first); i < uint(len(t.values)) {
		return &t.values[i]
	}
	return nil
}

// reserve returns a new zero value that cannot be found until its slot is bound.
func (t *byID[T]) reserve() (value *T, slot int32) {
	i := len(t.values)
	t.values = slices.Grow(t.values, 1)[:i+1]
	return &t.values[i], t.first + int32(i)
}

// add returns a new zero value for id.
func (t *byID[T]) add(id spv.ID) *T {
	value, slot := t.reserve()
	t.bind(id, slot)
	return value
}
