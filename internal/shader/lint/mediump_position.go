package lint

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

var mediumpPosition = &Rule{
	Rule: finding.Rule{
		Name:     "mediump-position",
		Family:   finding.LintRules,
		Severity: finding.Warning,
		Summary:  "A vertex's position is computed in arithmetic that may run in 16 bits.",
		Help: "Sixteen bits hold about three digits, which is less than a screen has pixels. On a phone the vertices then " +
			"jitter, seams open and depths fight.\n\n" +
			"The rule looks at the last arithmetic before `Position` is written, and behind each matrix that the position is " +
			"multiplied by. It is quiet about a `mediump` offset that is added in `highp`, about a position that is only copied, " +
			"and about one made from whole numbers, such as a full-screen triangle's.",
	},
	Example: Example{
		Stage: "vert",
		Bad: `#version 310 es
precision mediump float;
layout(binding = 0) uniform Camera { mat4 toClip; };
layout(location = 0) in vec4 position;

void main() {
    gl_Position = toClip * position;
}
`,
		Good: `#version 310 es
precision mediump float;
layout(binding = 0) uniform Camera { highp mat4 toClip; };
layout(location = 0) in highp vec4 position;

void main() {
    gl_Position = toClip * position;
}
`,
	},
	check: checkPositions,
}

func checkPositions(p *pass) error {
	for _, e := range p.EntryPoints {
		writesPosition := slices.ContainsFunc(e.Interface, func(v reflect.InterfaceVariable) bool { return v.IsOutput() && isPosition(v.Decorations) })
		if !writesPosition || p.IsAllHighp() || !holdsInstruction(e, p.mayRunInHalf) {
			continue
		}
		m, err := p.analyses.Memory()
		if err != nil {
			return err
		}
		halfCheck{p, m, e}.checkPosition()
	}
	return nil
}

func isPosition(d reflect.Decorations) bool { return d.BuiltIn() == maybe.Of(spv.BuiltInPosition) }

// checkPosition reports the first such position, as one declaration is usually behind all.
func (c halfCheck) checkPosition() {
	for store := range liveCode(c.memory.CallTree(c.entry)) {
		if store.Opcode != spv.OpStore || !c.pointsIntoPosition(spv.As[spv.InstStore](store).Pointer) {
			continue
		}
		search := positionSearch{halfCheck: c, steps: mostPositionSteps}
		in := search.halfArithmetic(spv.As[spv.InstStore](store).Object)
		if in == nil {
			continue
		}
		found := c.start(in, "Position")
		found.message = fmt.Sprintf("the position is computed in %v arithmetic, which may keep only three digits", c.PrecisionOfResult(in.Result))
		if !c.onOneLine(in, store) {
			found.cause, found.because = store, "it is written here"
		}
		c.report(found)
		return
	}
}

func (c halfCheck) pointsIntoPosition(pointer spv.ID) bool {
	place := c.memory.Place(pointer)
	if place.Variable == nil || place.Variable.Global == nil || place.Variable.Class != spv.StorageClassOutput {
		return false
	}
	t, found := place.Variable.Type, isPosition(place.Variable.Global.Decorations)
	for _, index := range place.Path {
		i := c.Constant(index).Count().V
		found = found || i < int64(len(t.Fields)) && isPosition(t.Fields[i].Decorations)
		t = t.Part(i)
	}
	return found
}

const mostPositionSteps = 256

// positionSearch goes back from a position to the arithmetic that made it.
type positionSearch struct {
	halfCheck
	steps int
}

func (s *positionSearch) halfArithmetic(id spv.ID) *spv.Instruction {
	for component := range s.memory.Components(id) {
		s.steps--
		def := s.Def(s.memory.TraceAcrossCalls(component).ID)
		if def == nil || s.steps < 0 {
			continue
		}
		isHalf := s.mayRunInHalf(def) && def.Opcode.Class() != spv.ClassConversion && !onlyCompares(def)
		if isHalf && !s.isFromWholeNumbers(def.Result) {
			return def
		}
		switch def.Opcode {
		case spv.OpMatrixTimesVector, spv.OpVectorTimesMatrix, spv.OpMatrixTimesMatrix, spv.OpFNegate, spv.OpFConvert:
			for _, operand := range reflect.Inputs(def) {
				if in := s.halfArithmetic(operand); in != nil {
					return in
				}
			}
		}
	}
	return nil
}

// isFromWholeNumbers reports whether a value is made of constants and converted integers alone.
func (s *positionSearch) isFromWholeNumbers(id spv.ID) bool {
	for component := range s.memory.Components(id) {
		s.steps--
		def := s.Def(s.memory.TraceAcrossCalls(component).ID)
		switch {
		case def == nil || s.steps < 0:
			return false
		case s.Constant(def.Result) != nil || def.Opcode == spv.OpConvertSToF || def.Opcode == spv.OpConvertUToF:
		case flow.WorkOf(def) != flow.Arithmetic || def.Opcode == spv.OpExtInst:
			return false
		case slices.ContainsFunc(reflect.Inputs(def), func(operand spv.ID) bool { return !s.isFromWholeNumbers(operand) }):
			return false
		}
	}
	return true
}
