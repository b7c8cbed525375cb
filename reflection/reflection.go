// Package reflection tells what a SPIR-V module declares, and changes its set, binding and location
// numbers. It needs no database.
//
// Types are written as in WGSL, such as "vec4<f32>" or "array<Light, 4>". Names are empty where the
// module is stripped. Sizes that specialization can change are those of the defaults.
package reflection

import (
	"sync"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/spvparse"
)

// None stands for a number that the module does not give, such as the location of a built-in or the
// size of a runtime array.
const None = -1

// Module is what one module declares.
type Module struct {
	EntryPoints   []EntryPoint
	Bindings      []*Binding // by set, then binding; several variables may share one
	PushConstants []*PushConstant
	SpecConstants []SpecConstant
	// Incomplete says what could not be worked out, such as an instruction newer than this
	// package. It is empty when everything could.
	Incomplete string
}

// EntryPoint is one entry point, with the resources that its code uses.
type EntryPoint struct {
	Name            string
	Stage           string // SPIR-V's execution model, such as "Fragment" or "GLCompute"
	WorkgroupSize   [3]int
	Bindings        []*Binding
	PushConstants   []*PushConstant
	Inputs, Outputs []Variable
}

// Binding is a descriptor, or an array of them.
type Binding struct {
	Name, TypeName string
	Set, Binding   int
	DescriptorType string // VkDescriptorType without its prefix, such as "UNIFORM_BUFFER"
	Count          int    // None for a runtime-sized array
	Size           int    // of a buffer's block, to the end of its last member or the start of a runtime array
	Members        []Member
	Used           bool
}

// PushConstant is a push constant block. Offset and Size are those of its VkPushConstantRange.
type PushConstant struct {
	Name, TypeName string
	Offset, Size   int
	Members        []Member
}

// Member is a member of a block.
type Member struct {
	Name, Type   string
	Offset       int // from the start of the block; within an array of structs, in its first element
	Size         int
	ArrayStride  int
	MatrixStride int
	RowMajor     bool
	Members      []Member // of a struct, or of an array's structs
	Used         bool
}

// Variable is an input or output of a stage, or a member of one.
type Variable struct {
	Name, Type string
	BuiltIn    string // such as "Position"
	Location   int
	Component  int
	Format     string // VkFormat without its prefix, for one column or element, such as "R32G32_SFLOAT"
	Members    []Variable
	Used       bool
}

// SpecConstant is a specialization constant.
type SpecConstant struct {
	Name, Type string
	ID         int
	Size       int    // for its VkSpecializationMapEntry
	Default    string // such as "64", "0.5" or "true"
}

// Reflect describes a module of either byte order. It keeps no reference to spirv, and may be
// called from several goroutines.
func Reflect(spirv []byte) (*Module, error) {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)
	m, err := w.analyse(spirv)
	if err != nil {
		return nil, err
	}
	return describe(m, nil), nil
}

// workspace is the memory of one analysis. A description shares only strings with it, so it can
// serve the next module.
type workspace struct {
	parsed    spvparse.Module
	reflected reflect.Module
}

var workspaces = sync.Pool{New: func() any { return &workspace{} }}

func (w *workspace) analyse(spirv []byte) (*reflect.Module, error) {
	if err := w.parsed.Reparse(spirv); err != nil {
		return nil, err
	}
	if err := w.reflected.Reflect(&w.parsed, reflect.DefaultLimits); err != nil {
		return nil, err
	}
	return &w.reflected, nil
}
