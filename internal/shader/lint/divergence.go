package lint

import (
	"cmp"
	"iter"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// What the rules on uniformity have in common.

// holdsInstruction is the cheap look that spares most entry points the analyses.
func holdsInstruction(e *reflect.EntryPoint, wanted func(*spv.Instruction) bool) bool {
	for _, f := range e.Functions {
		for i := range f.Body {
			if wanted(&f.Body[i]) {
				return true
			}
		}
	}
	return false
}

func canBranch(e *reflect.EntryPoint) bool {
	return slices.ContainsFunc(e.Functions, func(f *reflect.Function) bool { return f.Blocks > 1 })
}

// liveCode yields the instructions of these functions that can run.
func liveCode(tree []*flow.Function) iter.Seq[*spv.Instruction] {
	return func(yield func(*spv.Instruction) bool) {
		for _, f := range tree {
			for _, b := range f.Blocks {
				for i := 0; b.Live && i < len(b.Code); i++ {
					if !yield(&b.Code[i]) {
						return
					}
				}
			}
		}
	}
}

// diverge works out where the invocations of one scope of an entry point can disagree.
func (p *pass) diverge(e *reflect.EntryPoint, scope flow.Scope) (*flow.Graph, *flow.Divergence, error) {
	g, err := p.analyses.Dependence()
	if err != nil {
		return nil, nil, err
	}
	d, err := g.AnalyseDivergence(e, scope)
	return g, d, err
}

// describeOrigin names what differs between invocations, as a message does.
func describeOrigin(o flow.Origin) string {
	switch {
	case o.BuiltIn.Known:
		return "the built-in " + o.BuiltIn.V.String()
	case o.Variable == nil:
		return "the result of " + o.Instruction.Opcode.String()
	}
	name := o.Variable.Label()
	if o.Member != nil && o.Member.Name != "" {
		name += "." + o.Member.Name
	}
	if location := o.Variable.Decorations.Int(spv.DecorationLocation); o.Variable.Name == "" && location.Known {
		name = "at location " + location.String()
	}
	switch {
	case o.Variable.StorageClass != spv.StorageClassInput:
		return "the " + o.Variable.StorageClass.String() + " variable " + name
	case o.Flat:
		return "the flat input " + name
	}
	return "the input " + name
}

// parting is how a branch keeps some invocations from an instruction.
type parting uint8

const (
	byBranch parting = iota // the instruction is on one of its arms
	byLoop                  // some leave a loop, or skip the rest of a turn
	byReturn
	byDiscard
)

// partingOf looks along the arms of a branch for the way in which they avoid the instruction.
func partingOf(g *flow.Graph, branch, in *spv.Instruction) parting {
	from, to := g.BlockAt(branch.Position()), g.BlockAt(in.Position())
	inArm := func(b *flow.Block) bool {
		return b != from && b.Function == from.Function && from.Dominates(b) && (from.Merge == nil || !from.Merge.Dominates(b))
	}
	const farthest = 64
	arms := slices.Clone(from.Successors)
	found := byBranch
	for i := 0; i < len(arms) && i < farthest; i++ {
		switch b := arms[i]; {
		case from.Loop != nil && !from.Loop.Contains(b):
			found = max(found, byLoop)
		case from.Merge != nil && !from.IsHeader() && inArm(to):
			return byBranch
		case !inArm(b):
			if from.Loop != nil && b == from.Loop.Header.Continue && b != from.Merge {
				found = max(found, byLoop)
			}
		case b.Ends() || g.CallMayEnd(b):
			return byDiscard
		case b.Returns() && from.Function == to.Function:
			found = byReturn
		default:
			arms = append(arms, b.Successors...)
		}
	}
	return found
}

// explainCause fills in the cause of a finding whose instruction only some invocations get to.
func explainCause(f *diagnostic, g *flow.Graph, cause flow.Cause) parting {
	origin := describeOrigin(cause.Origin)
	f.cause = cmp.Or(cause.Branch, cause.Origin.Instruction)
	if cause.Branch == nil {
		f.because = "whether it is reached depends on " + origin
		return byBranch
	}
	how := partingOf(g, cause.Branch, f.at)
	f.because = [...]string{
		byBranch:  "this branch depends on ",
		byLoop:    "some invocations leave the loop or its turn here, depending on ",
		byReturn:  "some invocations return here, depending on ",
		byDiscard: "some invocations are discarded here, depending on ",
	}[how] + origin
	return how
}

// resourceOf returns the variable that an image, a sampled image or a pointer comes from, or nil.
func resourceOf(g *flow.Graph, id spv.ID) *reflect.Variable {
	const farthest = 16
	for range farthest {
		if v := g.Place(id).Variable; v != nil && v.Global != nil {
			return v.Global
		} else if v != nil {
			id = v.ID
		}
		behind := g.OriginAcrossCalls(id).ID
		def := g.Def(behind)
		switch {
		case def == nil:
			return nil
		case behind != id:
			id = behind
		case def.Opcode == spv.OpLoad || def.Opcode == spv.OpImageTexelPointer || def.Opcode.Class() == spv.ClassImage:
			id = reflect.FirstOperand(def)
		default:
			return nil
		}
	}
	return nil
}
