package lint

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	spv "github.com/spvdb/spvdb/spvparse"
)

// The checks of output-count that need no workgroup.

func setsCount(in *spv.Instruction) bool { return in.Opcode == spv.OpSetMeshOutputsEXT }

// checkCountedPaths reports the first fault of each kind, as the later ones follow from it.
func (p *pass) checkCountedPaths(e *reflect.EntryPoint, kinds ...symbolic.Kind) error {
	faults, err := p.faults(kinds...)
	if err != nil || len(faults) == 0 {
		return err
	}
	g, err := p.analyses.Dependence()
	if err != nil {
		return err
	}
	// The run takes the local id to be any number. A test of it that does part the workgroup is found by the trials.
	slicer := g.Slicer(e)
	fromID := slicer.From(g.BuiltIns(spv.BuiltInLocalInvocationIndex, spv.BuiltInLocalInvocationId, spv.BuiltInSubgroupId))
	faults = slices.DeleteFunc(faults, func(f *symbolic.Fault) bool {
		return f.Entry != e || f.Condition != nil && fromID.Has(f.Condition.Result)
	})
	for _, kind := range kinds {
		if i := slices.IndexFunc(faults, func(f *symbolic.Fault) bool { return f.Kind == kind }); i >= 0 {
			p.report(p.countFinding(faults[i]))
		}
	}
	return slicer.Err
}

func (p *pass) countFinding(f *symbolic.Fault) diagnostic {
	found := p.constantFinding(f)
	if f.Condition != nil {
		found.because = "it happens on one side of this test"
	}
	switch f.Kind {
	case symbolic.TooManyVertices:
		most := formatNumber(f.Operands[0])
		found.message = fmt.Sprintf("this emits vertex %s, and max_vertices is %s", formatNumber(f.Operands[0]+1), most)
		found.advice = "raise max_vertices to all that one invocation emits, or emit fewer"
	case symbolic.CountSetAgain:
		found.message = "SetMeshOutputsEXT has been called already when this call is reached"
		found.advice = "work out the counts first, and make one call, outside any loop"
	default:
		found.subject = p.pointerName(reflect.FirstOperand(f.At), nil)
		found.message = cmp.Or(found.subject, "an output") + " is written before SetMeshOutputsEXT is called"
		found.advice = "call SetMeshOutputsEXT first; keep what the counts depend on in shared memory until then"
	}
	return found
}

// checkMeshCounts finds a count whose range passes the maximum that the shader declares.
func (p *pass) checkMeshCounts(e *reflect.EntryPoint) error {
	m, err := p.analyses.Memory()
	if err != nil {
		return err
	}
	for in := range liveCode(m.CallTree(e)) {
		if setsCount(in) {
			call := spv.As[spv.InstSetMeshOutputsEXT](in)
			p.checkMeshCount(e, in, m.RangeAt(flow.Value{ID: call.VertexCount}, in, e), spv.ExecutionModeOutputVertices, "vertices")
			p.checkMeshCount(e, in, m.RangeAt(flow.Value{ID: call.PrimitiveCount}, in, e), spv.ExecutionModeOutputPrimitivesEXT, "primitives")
		}
	}
	return nil
}

func (p *pass) checkMeshCount(e *reflect.EntryPoint, call *spv.Instruction, count flow.Range, limit spv.ExecutionMode, what string) {
	mode, isDeclared := e.Mode(limit)
	if !isDeclared || !count.High.Reached || math.IsInf(count.High.Value, 0) {
		return
	}
	most, high := mode.Arguments.At(0).Word(), formatNumber(count.High.Value)
	if count.High.Value <= float64(most) {
		return
	}
	found := diagnostic{entry: e, at: call, subject: what, unsure: count.TakesInput}
	found.message = fmt.Sprintf("the count of %s is %s, and max_%[1]s is %[3]d", what, high, most)
	if !count.IsConstant() {
		found.message = fmt.Sprintf("the count of %s can be %s, and max_%[1]s is %[3]d", what, high, most)
		found.cause, found.because = count.High.By, "this lets it be "+high
	}
	found.advice = fmt.Sprintf("raise max_%s to %s, or keep the count at %d or less", what, high, most)
	p.report(found)
}
