package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/trial"
	spv "github.com/spvdb/spvdb/spvparse"
)

// What the rules that try a workgroup have in common.

// tried is the trials of one entry point.
type tried struct {
	*trial.Results
	graph      *flow.Graph
	divergence *flow.Divergence // may be nil if there are no suspects
	suspects   []*spv.Instruction
}

// try runs an entry point's trials, once for all rules.
func (p *pass) try(e *reflect.EntryPoint) (*tried, error) {
	if t := p.trials[e]; t != nil {
		return t, nil
	}
	g, err := p.analyses.Dependence()
	if err != nil {
		return nil, err
	}
	t := &tried{graph: g}
	if canBranch(e) && holdsInstruction(e, p.needsWorkgroup) {
		if t.divergence, err = g.AnalyseDivergence(e, flow.Workgroup); err != nil {
			return nil, err
		}
		for in := range liveCode(t.divergence.Tree) {
			if p.needsWorkgroup(in) && t.divergence.Splits(in) {
				t.suspects = append(t.suspects, in)
			}
		}
	}
	t.Results = trial.Run(g, e, t.suspects)
	if p.trials == nil {
		p.trials = map[*reflect.EntryPoint]*tried{}
	}
	p.trials[e] = t
	return t, nil
}

// needsWorkgroup reports whether the whole workgroup must run the instruction together.
func (p *pass) needsWorkgroup(in *spv.Instruction) bool {
	return in.Opcode == spv.OpSetMeshOutputsEXT || p.isWorkgroupBarrier(in)
}

// isAlone reports whether the workgroup surely has one invocation.
func isAlone(e *reflect.EntryPoint) bool {
	return !e.LocalSizeIsDefault && e.LocalSize[0].V*e.LocalSize[1].V*e.LocalSize[2].V == 1
}

func usesSharedMemory(e *reflect.EntryPoint) bool {
	return slices.ContainsFunc(e.Variables, func(v *reflect.Variable) bool { return v.StorageClass == spv.StorageClassWorkgroup })
}

// invocation names one by its local id, without the axes that have one value.
func (t *tried) invocation(index int) string {
	id := trial.LocalID(t.Size, index)
	switch {
	case t.Size[2] > 1:
		return fmt.Sprintf("local id (%d, %d, %d)", id[0], id[1], id[2])
	case t.Size[1] > 1:
		return fmt.Sprintf("local id (%d, %d)", id[0], id[1])
	}
	return fmt.Sprintf("local id %d", id[0])
}

// given returns the clause that ends a witness with its inputs.
func (p *pass) given(w trial.Witness) string {
	const mostListed = 6
	var inputs []string
	for _, input := range w.Inputs {
		text := p.inputName(input) + " = " + formatNumber(input.Value)
		if input.IsData {
			text = "some contents of " + p.inputName(input)
		}
		if !slices.Contains(inputs, text) {
			inputs = append(inputs, text)
		}
	}
	if more := len(inputs) - mostListed; more > 1 {
		inputs = append(inputs[:mostListed], fmt.Sprintf("and %d more inputs", more))
	}
	if len(inputs) == 0 {
		return ""
	}
	return ", given " + strings.Join(inputs, ", ")
}

func (p *pass) inputName(input trial.Input) string {
	source := input.Source
	switch {
	case source == nil:
		return input.Name
	case p.Constant(source.Result) != nil:
		c := p.Constant(source.Result)
		return cmp.Or(c.Name, c.Label())
	case source.Opcode == spv.OpLoad:
		pointer := spv.As[spv.InstLoad](source).Pointer
		return cmp.Or(p.pointerName(pointer, nil), "the value loaded from "+p.Root(pointer).String())
	case source.Opcode == spv.OpArrayLength:
		return "the length of a runtime array"
	case input.IsData:
		return "an image"
	}
	return "the size of an image"
}

// splitFindings starts a finding for each wanted instruction that part of the workgroup may miss. It is
// an error only with a witness, and there is none if the trials speak against it.
func (p *pass) splitFindings(e *reflect.EntryPoint, wanted func(*spv.Instruction) bool, each func(diagnostic, parting)) error {
	if !flow.HasWorkgroup(e) || !canBranch(e) || !holdsInstruction(e, wanted) {
		return nil
	}
	t, err := p.try(e)
	if err != nil {
		return err
	}
	for _, in := range t.suspects {
		split, isSplit := t.Splits[in]
		cause := t.divergence.WhySplit(in)
		if !wanted(in) || !isSplit && t.Clears(in, cause.Branch) {
			continue
		}
		f := diagnostic{entry: e, at: in, unsure: !split.Proven}
		if split.Branch != nil && t.divergence.Varies(reflect.FirstOperand(split.Branch)) {
			cause = flow.Cause{Branch: split.Branch, Origin: t.divergence.WhyVaries(reflect.FirstOperand(split.Branch)).Origin}
		}
		if isSplit && !split.IsGuessed {
			f.witness = t.invocation(split.Reaches) + " gets here without " + t.invocation(split.Misses) + p.given(split.Witness)
		}
		how := explainCause(&f, t.graph, cause)
		each(f, how)
	}
	return nil
}
