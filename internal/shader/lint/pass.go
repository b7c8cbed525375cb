package lint

import (
	"fmt"
	"slices"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
	"github.com/spvdb/spvdb/internal/shader/needs"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/source"
	"github.com/spvdb/spvdb/internal/shader/symbolic"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Analyses gives what rules read, each at its first use, so that a rule with nothing to look at costs nothing.
type Analyses interface {
	Source() (*source.Map, error)
	Flow() (*flow.Program, error)
	Memory() (*flow.Memory, error)
	Dependence() (*flow.Graph, error)
	SymbolicRun() (*symbolic.Results, error)
}

// pass is one run of the rules over a module.
type pass struct {
	*reflect.Module
	analyses Analyses
	places   *source.Map
	rule     *Rule
	hazards  []reported
	trials   map[*reflect.EntryPoint]*tried
}

// diagnostic is what a rule says of a hazard. The rest follows from its instructions.
type diagnostic struct {
	entry   *reflect.EntryPoint // nil for every entry point that reaches the instruction
	at      *spv.Instruction
	place   source.Place // when not that of the instruction
	subject string       // part of the identity, so it holds no position or line number
	message string
	cause   *spv.Instruction // may be nil
	because string           // what the cause does
	witness string           // a case in which it happens, unless the message is one
	advice  string
	unsure  bool // makes it a warning, whatever the rule's severity

	identifiedBy maybe.Value[string] // in the identity, in place of the subject
}

func (p *pass) report(f diagnostic) {
	h := reported{Hazard: Hazard{Rule: p.rule, Severity: p.rule.Severity, Subject: f.subject, Message: f.message}}
	if h.identifiedBy = f.subject; f.identifiedBy.Known {
		h.identifiedBy = f.identifiedBy.V
	}
	h.line = f.place
	if !h.line.Known() {
		h.line = p.places.At(f.at.Position())
	}
	h.Site = finding.Site{
		Place:   finding.PlaceOf(p.Module, p.places, f.at.Position(), h.line),
		Change:  fmt.Sprintf("%s at instruction %d", p.rule.Name, f.at.Position()), // the same for every entry point
		Remedy:  needs.Remedy{Action: needs.Rewrite},
		Advice:  f.advice,
		Witness: f.witness,
	}
	if f.unsure {
		h.Severity = finding.Warning
	}
	if f.cause != nil {
		at := f.cause.Position()
		h.Origin = &finding.Origin{Place: finding.PlaceOf(p.Module, p.places, at, p.places.At(at)), Text: f.because}
	}
	entries := []*reflect.EntryPoint{f.entry}
	if f.entry == nil {
		entries = p.entriesReaching(p.FunctionAt(f.at.Position()))
	}
	for _, entry := range entries {
		if entry != nil {
			h.Entry, h.EntryIndex, h.Stage = entry.Name, maybe.Number(entry.Index), entry.Stage.String()
		}
		p.hazards = append(p.hazards, h)
	}
}

// entriesReaching gives one nil entry for a function of a library, and none for dead code.
func (p *pass) entriesReaching(f *reflect.Function) []*reflect.EntryPoint {
	var entries []*reflect.EntryPoint
	for _, e := range p.EntryPoints {
		if f == nil || slices.Contains(e.Functions, f) {
			entries = append(entries, e)
		}
	}
	if len(entries) == 0 && slices.Contains(p.Capabilities, spv.CapabilityLinkage) {
		return []*reflect.EntryPoint{nil}
	}
	return entries
}
