// Package reflect works out what a parsed module declares and uses: its types, constants,
// descriptors, block layouts, stage interfaces and call trees.
package reflect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Module is everything known about one module. Lists are in the order of declaration.
type Module struct {
	*spv.Module
	Capabilities    []spv.Capability
	Extensions      []string
	Imports         []spv.InstExtInstImport
	AddressingModel spv.AddressingModel
	MemoryModel     spv.MemoryModel
	SourceLanguage  maybe.Value[spv.SourceLanguage]
	SourceVersion   maybe.Int
	HasDebugInfo    bool
	Sources         []Source
	Names           []Name
	Decorations     Decorations
	Types           []*Type
	Constants       []*Constant
	Variables       []*Variable
	Functions       []*Function
	EntryPoints     []*EntryPoint
	Bindings        []*Binding
	PushConstants   []*PushConstant
	RayVariables    []*Variable // shader records, payloads, hit attributes and callable data
	HeapResources   []*HeapResource

	tables
	survey   survey
	given    Specialization
	problems []string

	debugSets          []spv.ID
	hasUntypedPointers bool
	budget
}

// Reflect analyses a module into the memory of m, so whatever was taken from m before is no longer
// valid, strings aside. What it cannot work out is left unknown and named by [Module.Incomplete];
// the only error is a module past the limits.
func (m *Module) Reflect(parsed *spv.Module, limits Limits) error {
	m.analyse(parsed, newBudget(limits, len(parsed.Words())), nil)
	return m.refusal
}

// ReflectAccepted is [Module.Reflect] for a module that it has accepted before, under whatever
// limits, and returns m. given is nil, or the values with which [Module.Specialized] made the
// module: nothing that rests on those alone is marked as resting on defaults.
func (m *Module) ReflectAccepted(parsed *spv.Module, given Specialization) *Module {
	m.analyse(parsed, unlimited, given)
	return m
}

func (m *Module) analyse(parsed *spv.Module, allowed budget, given Specialization) {
	*m = Module{
		Module: parsed, given: given, survey: takeSurvey(parsed), budget: allowed, tables: m.tables,
		Types: m.Types, Constants: m.Constants, Variables: m.Variables, Functions: m.Functions,
		Names: m.Names, Decorations: m.Decorations,
	}
	m.allocate()
	for _, step := range []func(){
		m.checkReferences, m.readAnnotations, m.readDeclarations, m.describeTypes, m.readSources,
		m.flattenVariables, m.traceUse, m.readEntryPoints, m.readResources, m.readHeaps,
	} {
		step()
		if m.refusal != nil {
			break
		}
	}
}

const maxProblems = 5

func (m *Module) problem(format string, args ...any) {
	if len(m.problems) == maxProblems {
		return
	}
	if text := fmt.Sprintf(format, args...); !slices.Contains(m.problems, text) {
		m.problems = append(m.problems, text)
	}
}

// Incomplete says what could not be worked out, or returns "" when everything could.
func (m *Module) Incomplete() string { return strings.Join(m.problems, "; ") }

// Type returns the type that id defines, or nil.
func (m *Module) Type(id spv.ID) *Type { return m.types.get(id) }

// ValueType returns the type of the value id. It is never nil; an unknown type has no opcode.
func (m *Module) ValueType(id spv.ID) *Type {
	if t := m.types.get(m.TypeOf(id)); t != nil {
		return t
	}
	return unknownType
}

// Constant returns the constant that id defines, or nil.
func (m *Module) Constant(id spv.ID) *Constant { return m.constants.get(id) }

func (m *Module) checkReferences() {
	if m.survey.count[roleUnknown] > 0 {
		i := slices.IndexFunc(m.Instructions, func(in spv.Instruction) bool { return in.Opcode.Spec() == nil })
		m.problem("opcode %v at instruction %d is newer than the tables, so what it declares, uses and needs is not known",
			m.Instructions[i].Opcode, i)
		return
	}
	if m.UndefinedIDs == 0 && uint32(m.survey.highestID) < m.Bound {
		return
	}
	for i := range m.Instructions {
		in := &m.Instructions[i]
		if uint32(in.Result) >= m.Bound && in.Result != 0 {
			m.problem("%v is not below the header's id bound of %d", in.Result, m.Bound)
		}
		for op := range in.Operands().All() {
			if op.Kind().IsID() && m.Def(op.ID()) == nil {
				m.problem("%v is used by instruction %d and never defined", op.ID(), i)
			}
		}
	}
}

func (m *Module) readDeclarations() {
	capabilities, extensions := map[spv.Capability]bool{}, map[string]bool{}
	for i := 0; i < len(m.Instructions) && m.refusal == nil; i++ {
		switch in := &m.Instructions[i]; roleOf(in.Opcode) {
		case roleFunction:
			i += len(m.declareFunction(in).Body) - 1
		case roleType:
			m.declareType(in)
			m.hasUntypedPointers = m.hasUntypedPointers || in.Opcode == spv.OpTypeUntypedPointerKHR
		case roleConstant, roleSpecConstant:
			m.declareConstant(in)
		case roleVariable:
			m.declareVariable(in)
		case roleHeading:
			m.readHeading(in, capabilities, extensions)
		}
	}
}

func (m *Module) readHeading(in *spv.Instruction, capabilities map[spv.Capability]bool, extensions map[string]bool) {
	switch in.Opcode {
	case spv.OpCapability:
		m.Capabilities = appendOnce(m.Capabilities, capabilities, spv.As[spv.InstCapability](in).Capability)
	case spv.OpConditionalCapabilityINTEL:
		m.Capabilities = appendOnce(m.Capabilities, capabilities, spv.As[spv.InstConditionalCapabilityINTEL](in).Capability)
	case spv.OpExtension:
		m.Extensions = appendOnce(m.Extensions, extensions, spv.As[spv.InstExtension](in).Name)
	case spv.OpConditionalExtensionINTEL:
		m.Extensions = appendOnce(m.Extensions, extensions, spv.As[spv.InstConditionalExtensionINTEL](in).Name)
	case spv.OpExtInstImport:
		set := spv.As[spv.InstExtInstImport](in)
		m.Imports = append(m.Imports, set)
		if IsDebugInfoSet(set.Name) {
			m.debugSets = append(m.debugSets, set.Result)
		}
	case spv.OpMemoryModel:
		model := spv.As[spv.InstMemoryModel](in)
		m.AddressingModel, m.MemoryModel = model.AddressingModel, model.MemoryModel
	}
}

func appendOnce[T comparable](list []T, seen map[T]bool, item T) []T {
	if seen[item] {
		return list
	}
	seen[item] = true
	return append(list, item)
}

// Implied returns the capabilities followed by all that they implicitly declare.
func Implied(declared []spv.Capability) []spv.Capability {
	all := slices.Clone(declared)
	for i := 0; i < len(all); i++ {
		if spec := spv.KindCapability.Enumerant(uint32(all[i])); spec != nil {
			for _, implied := range spec.Capabilities {
				if !slices.Contains(all, implied) {
					all = append(all, implied)
				}
			}
		}
	}
	return all
}
