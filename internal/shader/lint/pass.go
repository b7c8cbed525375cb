package lint

import (
	"cmp"
	"slices"

	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/flow"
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

// Check runs every rule. Hazards are in order of entry point, then of position.
func Check(m *reflect.Module, analyses Analyses) ([]Hazard, error) {
	places, err := analyses.Source()
	if err != nil {
		return nil, err
	}
	p := &pass{Module: m, analyses: analyses, places: places}
	for _, rule := range Rules {
		p.rule = rule
		if err := rule.check(p); err != nil {
			return nil, err
		}
	}
	return p.settle(p.hazards), nil
}

// pass is one run of the rules over a module.
type pass struct {
	*reflect.Module
	analyses Analyses
	places   *source.Map
	rule     *Rule
	hazards  []Hazard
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
	advice  string
	unsure  bool // makes it a warning, whatever the rule's severity
}

func (p *pass) report(f diagnostic) {
	h := Hazard{
		Rule: p.rule, Severity: p.rule.Severity, Site: p.site(f.at, f.place),
		Subject: f.subject, Message: f.message, Advice: f.advice,
	}
	if f.unsure {
		h.Severity = finding.Warning
	}
	if f.cause != nil {
		h.Cause = &Cause{Site: p.site(f.cause, source.Place{}), Message: f.because}
	}
	entries := []*reflect.EntryPoint{f.entry}
	if f.entry == nil {
		entries = p.entriesReaching(p.FunctionAt(f.at.Position()))
	}
	for _, entry := range entries {
		h.Entry = entry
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

func (p *pass) site(in *spv.Instruction, place source.Place) Site {
	s := Site{Position: in.Position(), Opcode: in.Opcode, Place: place}
	if !place.Known() {
		s.Place = p.places.At(s.Position)
	}
	if s.Place.Known() {
		s.Text = p.places.Text(s.Place)
	}
	if f := p.FunctionAt(s.Position); f != nil {
		s.Function = p.functionName(f)
	}
	return s
}

func (p *pass) functionName(f *reflect.Function) string {
	name := f.SourceName()
	for _, e := range p.EntryPoints {
		if name == "" && e.Function == f.ID {
			name = e.Name
		}
	}
	return cmp.Or(name, f.LinkName, f.ID.String())
}
