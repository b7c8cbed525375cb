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

	annotations byID[annotations]
	types       byID[Type]
	constants   byID[Constant]
	variables   byID[Variable]
	functions   map[spv.ID]*Function
	given       Specialization
	problems    []string
	budget
}

// Reflect analyses a module. What it cannot work out is left unknown and named by
// [Module.Incomplete]; the only error is a module past the limits.
func Reflect(parsed *spv.Module, limits Limits) (*Module, error) {
	m := build(parsed, newBudget(limits, len(parsed.Words())), nil)
	if m.refusal != nil {
		return nil, m.refusal
	}
	return m, nil
}

// ReflectAccepted analyses a module that [Reflect] has accepted before, under whatever limits.
func ReflectAccepted(parsed *spv.Module) *Module {
	return build(parsed, unlimited, nil)
}

func build(parsed *spv.Module, allowed budget, given Specialization) *Module {
	m := &Module{
		Module:      parsed,
		annotations: byID[annotations]{module: parsed},
		types:       byID[Type]{module: parsed},
		constants:   byID[Constant]{module: parsed},
		variables:   byID[Variable]{module: parsed},
		functions:   map[spv.ID]*Function{},
		given:       given,
		budget:      allowed,
	}
	for _, step := range []func(){
		m.checkReferences, m.readAnnotations, m.readDeclarations, m.describeTypes, m.readSources,
		m.flattenVariables, m.traceUse, m.readEntryPoints, m.readResources, m.readHeaps,
	} {
		if step(); m.refusal != nil {
			break
		}
	}
	return m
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
	if i := slices.IndexFunc(m.Instructions, func(in spv.Instruction) bool { return in.Opcode.Spec() == nil }); i >= 0 {
		m.problem("opcode %v at instruction %d is newer than the tables, so what it declares, uses and needs is not known", m.Instructions[i].Opcode, i)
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
	var function *Function
	capabilities, extensions := map[spv.Capability]bool{}, map[string]bool{}
	for i := 0; i < len(m.Instructions) && m.refusal == nil; i++ {
		in := &m.Instructions[i]
		switch {
		case function != nil:
			if function.add(in); in.Opcode == spv.OpFunctionEnd {
				function.Body = m.Instructions[function.start : i+1]
				function = nil
			}
		case in.Opcode == spv.OpFunction:
			function = m.declareFunction(in)
		case declaresType(in):
			m.declareType(in)
		case declaresConstant(in):
			m.declareConstant(in)
		case in.Opcode.Class() == spv.ClassMemory:
			m.declareVariable(in)
		case in.Opcode.Class() == spv.ClassModeSetting || in.Opcode.Class() == spv.ClassExtension:
			switch t := in.Typed().(type) {
			case spv.InstCapability:
				m.Capabilities = appendOnce(m.Capabilities, capabilities, t.Capability)
			case spv.InstConditionalCapabilityINTEL:
				m.Capabilities = appendOnce(m.Capabilities, capabilities, t.Capability)
			case spv.InstExtension:
				m.Extensions = appendOnce(m.Extensions, extensions, t.Name)
			case spv.InstConditionalExtensionINTEL:
				m.Extensions = appendOnce(m.Extensions, extensions, t.Name)
			case spv.InstExtInstImport:
				m.Imports = append(m.Imports, t)
			case spv.InstMemoryModel:
				m.AddressingModel, m.MemoryModel = t.AddressingModel, t.MemoryModel
			}
		}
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
