package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

func hasOpenLength(t *reflect.Type) bool { return t.Length.Known && !t.HasFixedLength() }

// checkOpenLengths finds an index that is outside its array for every value of the constant that sets the length.
func (p *pass) checkOpenLengths(e *reflect.EntryPoint) error {
	if !slices.ContainsFunc(p.Types, hasOpenLength) {
		return nil
	}
	m, err := p.analyses.Memory()
	if err != nil {
		return err
	}
	for in := range liveCode(m.CallTree(e)) {
		for index, t := range p.ComputedIndexes(in) {
			if !hasOpenLength(t) || t.Opcode != spv.OpTypeArray {
				continue
			}
			length := reflect.Operand(p.Def(t.ID), "Length")
			if excess, ok := m.ExcessOver(length, index, m.BlockAt(in.Position())); ok && !mayBePassedOver(m, in) {
				found := p.excessFinding(in, t, excess)
				found.entry = e
				p.report(found)
			}
		}
	}
	return nil
}

func (p *pass) excessFinding(at *spv.Instruction, indexed *reflect.Type, excess flow.Excess) diagnostic {
	found := diagnostic{at: at, subject: p.pointerName(at.Result, indexed)}
	index := "the length"
	if excess.By > 0 {
		index = fmt.Sprint("the length plus ", excess.By)
	}
	found.message = fmt.Sprintf("an index equal to %s is outside %s, however it is specialized", index, cmp.Or(found.subject, "an array"))
	found.witness = fmt.Sprintf("at the default length of %d, the index is %d", indexed.Length.V, indexed.Length.V+excess.By)
	found.cause, found.because = excess.Test, "this loop takes it there"
	found.advice = "keep the index below the length"
	return found
}
