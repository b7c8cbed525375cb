package flow

import (
	"slices"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// Variable is what a pointer can lead into: a global or local variable, or a pointer parameter.
type Variable struct {
	ID          spv.ID
	Class       spv.StorageClass
	Type        *reflect.Type     // of what it holds; has no opcode when that is not known
	Global      *reflect.Variable // nil for a local variable or a parameter
	Parameter   int               // its place among its function's parameters, or -1
	Initializer spv.ID
	// Followed is true for memory of the invocation's own (Function, Private and Output) whose
	// address is never stored, cast or chosen at run time. Only such a variable has versions.
	Followed bool

	index   int  // among all of the module's
	written bool // anywhere in the module
}

// IsLocal reports whether the variable is declared in a function.
func (v *Variable) IsLocal() bool { return v.Global == nil && v.Parameter < 0 }

// Place is where a pointer leads. Variable is nil when that is not known.
type Place struct {
	Variable *Variable
	Path     []spv.ID // the indexes of the access chains, outermost first
}

// Followed reports whether the place is in a variable that has versions.
func (p Place) Followed() bool { return p.Variable != nil && p.Variable.Followed }

// Place returns where the pointer leads.
func (m *Memory) Place(pointer spv.ID) Place {
	if def := m.Def(pointer); def != nil {
		return m.places[m.placeAt[def.Position()]]
	}
	return Place{}
}

func (m *Memory) setPlace(pointer spv.ID, place Place) {
	m.placeAt[m.Def(pointer).Position()] = int32(len(m.places))
	m.places = append(m.places, place)
}

var noType = &reflect.Type{}

// IsPointer reports whether t is a pointer type.
func IsPointer(t *reflect.Type) bool { return t.StorageClass.Known }

func (m *Memory) declare(id spv.ID, parameter int) *Variable {
	pointer := m.ValueType(id)
	v := &Variable{ID: id, Class: pointer.StorageClass.V, Type: noType, Parameter: parameter, index: len(m.variables)}
	if pointer.Element != nil {
		v.Type = pointer.Element
		v.Followed = v.Class == spv.StorageClassFunction || v.Class == spv.StorageClassPrivate || v.Class == spv.StorageClassOutput
	}
	m.variables = append(m.variables, v)
	m.setPlace(id, Place{Variable: v})
	return v
}

func (m *Memory) declareGlobals() {
	for _, global := range m.Variables {
		v := m.declare(global.ID, -1)
		v.Global, v.Class, v.Type, v.Initializer = global, global.StorageClass, global.Type, global.Initializer
		if v.Class == spv.StorageClassOutput {
			m.outputs = append(m.outputs, v)
		}
	}
	for _, global := range m.Variables {
		m.lose(global.Initializer)
	}
}

// lose gives up following the variable that the pointer leads into.
func (m *Memory) lose(pointer spv.ID) {
	if v := m.Place(pointer).Variable; v != nil {
		v.Followed = false
	}
}

// derive notes where the instruction's result leads, if it only makes one pointer from another.
func (m *Memory) derive(in *spv.Instruction) bool {
	switch {
	case in.Opcode == spv.OpVariable || in.Opcode == spv.OpUntypedVariableKHR:
		v := m.declare(in.Result, -1)
		v.Initializer = reflect.Operand(in, "Initializer")
		m.lose(v.Initializer)
	case in.Opcode == spv.OpCopyObject:
		m.extendPlace(in.Result, spv.As[spv.InstCopyObject](in).Operand, reflect.IDList{})
	case !reflect.IsAccessChain(in.Opcode):
		return false
	default:
		if chain := m.AccessChain(in); chain.InPlace {
			m.extendPlace(in.Result, chain.Base, chain.Indexes)
		} else {
			m.lose(chain.Base)
		}
	}
	return true
}

// extendPlace notes that the result leads to a part of what another pointer does.
func (m *Memory) extendPlace(result, pointer spv.ID, indexes reflect.IDList) {
	base := m.Place(pointer)
	if base.Variable == nil {
		return
	}
	first := len(m.paths)
	m.reserve((len(base.Path) + indexes.Len() + 1) / 4)
	m.paths = append(m.paths, base.Path...)
	for index := range indexes.All {
		m.paths = append(m.paths, index)
	}
	m.setPlace(result, Place{base.Variable, slices.Clip(m.paths[first:])})
}
