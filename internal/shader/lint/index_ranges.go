package lint

import (
	"math"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// setsBound reports whether the instruction can keep an integer to a range.
func (p *pass) setsBound(in *spv.Instruction) bool {
	switch in.Opcode {
	case spv.OpUMod, spv.OpSMod, spv.OpSRem:
		return true
	case spv.OpExtInst:
		switch ext, _ := in.ExtInst(); ext.String() {
		case "FMin", "NMin", "SMin", "UMin", "FClamp", "NClamp", "SClamp", "UClamp":
			return true
		}
	}
	return false
}

// checkIndexRanges finds an index whose clamp, minimum or modulus lets it out of its array.
func (p *pass) checkIndexRanges(e *reflect.EntryPoint) error {
	if !holdsInstruction(e, p.setsBound) || !holdsInstruction(e, p.hasComputedIndex) {
		return nil
	}
	g, err := p.analyses.Dependence()
	if err != nil {
		return err
	}
	m, code, slicer := g.Memory, liveCode(g.CallTree(e)), g.Slicer(e)
	var bounds flow.Seeds
	for in := range code {
		if p.setsBound(in) {
			bounds = append(bounds, g.Results(in.Result)...)
		}
	}
	bounded := slicer.From(bounds)
	for in := range code {
		for index, t := range p.ComputedIndexes(in) {
			if !t.HasFixedLength() || !bounded.Has(index) {
				continue
			}
			r := m.RangeAt(flow.Value{ID: index}, in, e)
			end := r.High
			if r.Low.Value < 0 && p.isSetBound(r.Low) {
				end = r.Low
			}
			isOutside := end.Value < 0 || end.Value >= float64(t.Length.V)
			if !isOutside || !r.TakesInput || !p.isSetBound(end) || mayBePassedOver(m, in) {
				continue
			}
			found := p.outsideFinding(in, t, end.Value, t.Length.V)
			found.entry, found.unsure = e, true
			found.cause, found.because = end.By, "this lets the index be "+formatNumber(end.Value)+", for some input"
			p.report(found)
		}
	}
	return slicer.Err
}

// checkLocalIndexes finds an index that the local id takes out of its array.
func (p *pass) checkLocalIndexes(e *reflect.EntryPoint) error {
	isSized := e.LocalSize[0].Known && !e.LocalSizeIsDefault
	if !isSized || isAlone(e) || !holdsInstruction(e, p.hasComputedIndex) {
		return nil
	}
	t, err := p.try(e)
	if err != nil {
		return err
	}
	for _, overrun := range t.Overruns {
		found := p.outsideFinding(overrun.At, overrun.Indexed, float64(overrun.Index), overrun.Indexed.Length.V)
		found.entry, found.unsure = e, !overrun.Proven
		found.witness = t.invocation(overrun.Invocation) + " has that index" + p.given(overrun.Witness)
		p.report(found)
	}
	return nil
}

func (p *pass) isSetBound(end flow.End) bool {
	return end.Reached && !math.IsInf(end.Value, 0) && end.By != nil && p.setsBound(end.By)
}

func (p *pass) hasComputedIndex(in *spv.Instruction) bool {
	for _, t := range p.ComputedIndexes(in) {
		if t.HasFixedLength() {
			return true
		}
	}
	return false
}

// mayBePassedOver reports whether all that is done with a pointer is to load what a selection may drop.
func mayBePassedOver(m *flow.Memory, chain *spv.Instruction) bool {
	for load := range m.Users(chain.Result) {
		if load.Opcode != spv.OpLoad {
			return false
		}
		for user := range m.Users(load.Result) {
			if user.Opcode != spv.OpSelect {
				return false
			}
		}
	}
	return true
}
