package flow

import (
	"iter"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// useIndex lists the users of every result, grouped by the position of its definition.
type useIndex struct {
	start []int32 // by position of the definition: where its users begin
	users []int32
}

// Users yields, in order, the instructions in function bodies that have id as an operand, once for
// each such operand. Debug instructions are left out.
func (p *Program) Users(id spv.ID) iter.Seq[*spv.Instruction] {
	return func(yield func(*spv.Instruction) bool) {
		def := p.Def(id)
		if def == nil {
			return
		}
		if p.uses == nil {
			p.uses = p.indexUses()
		}
		first, end := p.uses.start[def.Position()], p.uses.start[def.Position()+1]
		for _, position := range p.uses.users[first:end] {
			if !yield(&p.Instructions[position]) {
				return
			}
		}
	}
}

func (p *Program) indexUses() *useIndex {
	type use struct{ def, user int32 }
	all := make([]use, 0, 2*len(p.Instructions))
	start := make([]int32, len(p.Instructions)+2)
	for b := range p.blocks {
		code := p.blocks[b].Code
		for i := range code {
			if p.IsDebug(&code[i]) {
				continue
			}
			for id := range reflect.IDs(&code[i]) {
				if def := p.Def(id); def != nil {
					all = append(all, use{int32(def.Position()), int32(code[i].Position())})
					start[def.Position()+2]++
				}
			}
		}
	}
	for i := 1; i < len(start); i++ {
		start[i] += start[i-1]
	}
	users := make([]int32, len(all))
	for _, u := range all {
		users[start[u.def+1]] = u.user
		start[u.def+1]++
	}
	return &useIndex{start, users}
}
