package link

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

const (
	componentsPerLocation = 4
	// mostLocations is far past any device's limit, which the audit of the module holds it to.
	mostLocations = 1024
)

// stageInterface is the inputs or the outputs that an entry point lists, used or not.
type stageInterface struct {
	varyings     []varying
	builtInBlock []spv.BuiltIn // the members of gl_PerVertex
	reached      []spv.BuiltIn // the built-ins that the code reaches
}

func (s *stageInterface) reaches(builtIn spv.BuiltIn) bool {
	return slices.Contains(s.reached, builtIn)
}

// varying is a variable with a location, or a member of one, that is not itself a struct.
type varying struct {
	name, typeText string
	scalar         scalar
	width          int64 // scalars in the vector, or in each column or element
	cells          []cell

	patch, perPrimitive bool
	inMatrix            bool
	isIndexed           bool  // the code picks a part of it by an index that is not a constant
	passesThrough       bool  // a geometry shader's input that is its output too
	interpolation       uint8 // a bit for each of interpolations
	depth               int   // of structs around it

	variable spv.ID
	member   string  // as in [reflect.InterfaceVariable.Path]
	route    []int64 // the indices that lead to it from the variable, without the per-vertex one
	lengths  []int64 // of its own arrays, and then of its matrix
}

// cell is the components that a varying takes in one location.
type cell struct {
	location     int64
	first, count uint8
	continues    bool  // it is the second half of a 64-bit vector
	used         uint8 // the components that the code may read, of an input, or write, of an output
}

func (c cell) mask() uint8 { return (1<<c.count - 1) << c.first }

type scalar struct {
	bits          uint32
	float, signed bool
}

func (v *varying) String() string { return fmt.Sprintf("%s (%s)", v.name, v.typeText) }

func interfaceOf(e *reflect.EntryPoint) (inputs, outputs stageInterface) {
	for i := range e.Interface {
		v := &e.Interface[i]
		side := &inputs
		if v.IsOutput() {
			side = &outputs
		}
		builtIn := v.Decorations.BuiltIn()
		if builtIn.Known && v.Path != "" {
			side.builtInBlock = append(side.builtInBlock, builtIn.V)
		}
		if builtIn.Known && (v.Accessed || v.Variable.Initializer != 0) {
			side.reached = append(side.reached, builtIn.V)
		}
		if builtIn.Known && (v.Decorations.Has(passthrough) || v.Variable.Decorations.Has(passthrough)) {
			outputs.reached = append(outputs.reached, builtIn.V)
		}
		if v.Path == "" && !builtIn.Known {
			whole := varying{variable: v.Variable.ID, name: v.Variable.Label(), patch: v.Patch, perPrimitive: v.PerPrimitive}
			side.add(whole, v.Single, v.Location, v.Decorations)
		}
	}
	return inputs, outputs
}

const passthrough = spv.DecorationPassthroughNV

var interpolations = []spv.Decoration{spv.DecorationFlat, spv.DecorationNoPerspective, spv.DecorationCentroid, spv.DecorationSample}

// inherit takes on the decorations that hold for all that is inside a variable or member.
func (v *varying) inherit(decorations reflect.Decorations) {
	v.passesThrough = v.passesThrough || decorations.Has(passthrough)
	for i, kind := range interpolations {
		if decorations.Has(kind) {
			v.interpolation |= 1 << i
		}
	}
}

// passThrough adds an output for each input that a passthrough geometry shader hands on, which uses both whole.
func (s *stageInterface) passThrough(inputs *stageInterface) {
	for _, v := range inputs.varyings {
		if !v.passesThrough {
			continue
		}
		for i := range v.cells {
			v.cells[i].used = v.cells[i].mask()
		}
		s.varyings = append(s.varyings, v)
	}
}

// add flattens a value of type t. v holds what it inherits from the variable around it.
func (s *stageInterface) add(v varying, t *reflect.Type, location maybe.Int, decorations reflect.Decorations) {
	v.inherit(decorations)
	switch {
	case location.V >= mostLocations:
	case t.Opcode == spv.OpTypeStruct:
		s.addMembers(v, t, location)
	case t.Innermost().Opcode == spv.OpTypeStruct:
		step := t.Element.Locations
		for i := int64(0); i < t.Length.V && location.Known && location.V < mostLocations && step.V > 0; i++ {
			element := v
			element.name = fmt.Sprintf("%s[%d]", v.name, i)
			element.route = append(slices.Clip(v.route), i)
			s.add(element, t.Element, location, decorations)
			location = maybe.Add(location, step)
		}
	case location.Known && t.Innermost().Component().IsNumber():
		v.fill(t, location.V, decorations.Int(spv.DecorationComponent).V)
		s.varyings = append(s.varyings, v)
	}
}

func (s *stageInterface) addMembers(block varying, t *reflect.Type, location maybe.Int) {
	if t.Locations == maybe.Number(0) {
		return
	}
	for i, f := range t.Fields {
		if f.Decorations.Has(spv.DecorationBuiltIn) {
			continue
		}
		if own := f.Decorations.Int(spv.DecorationLocation); own.Known {
			location = own
		}
		member := block
		step := "." + cmp.Or(f.Name, fmt.Sprint(i))
		member.name += step
		member.member = strings.TrimPrefix(block.member+step, ".")
		member.route = append(slices.Clip(block.route), int64(i))
		member.depth++
		member.patch = block.patch || f.Decorations.Has(spv.DecorationPatch)
		member.perPrimitive = block.perPrimitive || f.Decorations.Has(spv.DecorationPerPrimitiveEXT)
		s.add(member, f.Type, location, f.Decorations)
		location = maybe.Add(location, f.Type.Locations)
	}
}

// fill lays out a scalar, vector or matrix, or an array of those.
func (v *varying) fill(t *reflect.Type, location, component int64) {
	column := t
	for column.IsArray() || column.Opcode == spv.OpTypeMatrix {
		v.inMatrix = column.Opcode == spv.OpTypeMatrix
		v.lengths = append(v.lengths, column.Length.V)
		column = column.Element
	}
	number := column.Component().Number
	v.typeText, v.scalar = t.Text, scalar{number.Width, number.Float, number.Signed}
	v.width = max(column.Length.V, 1)
	components := v.width
	if number.Width == 64 {
		components *= 2
	}
	perColumn := max(column.Locations.V, 1)
	first := min(component, componentsPerLocation-1)
	for i := range min(t.Locations.V, mostLocations-location) {
		done := i % perColumn * componentsPerLocation
		count := max(min(components-done, componentsPerLocation-first), 1)
		v.cells = append(v.cells, cell{location: location + i, first: uint8(first), count: uint8(count), continues: done > 0})
	}
}

// each visits every location of every varying.
func (s *stageInterface) each(visit func(*varying, cell)) {
	for i := range s.varyings {
		for _, c := range s.varyings[i].cells {
			visit(&s.varyings[i], c)
		}
	}
}
