package needs

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// CapabilityUse is the first instruction that needs a capability.
type CapabilityUse struct {
	Capability  spv.Capability
	Instruction *spv.Instruction
	Detail      string // the operand that needs it, if the opcode alone does not
	Declared    bool   // explicitly or by implication
}

// Reason describes the use, as in "OpTypeFloat 64 at instruction 31".
func (u CapabilityUse) Reason() string { return at(u.Instruction, u.Detail) }

type useFinder struct {
	*reflect.Module
	effective []spv.Capability
	uses      []CapabilityUse
	in        *spv.Instruction
	// storageOnly holds the narrow types that the module may store but not compute with.
	storageOnly reflect.Scalars
}

// CapabilityUses returns each capability that the module's code needs, in order of first use.
func CapabilityUses(m *reflect.Module) []CapabilityUse {
	f := useFinder{Module: m, effective: reflect.Implied(m.Capabilities)}
	for i := range m.Instructions {
		f.in = &m.Instructions[i]
		spec := f.in.Opcode.Spec()
		if spec == nil || f.in.Opcode == spv.OpCapability { // a capability's own list is what it implies
			continue
		}
		f.need(spec.Availability, "")
		for op := range f.in.Arguments().All() {
			if shape := op.Kind().Spec().Shape; shape == spv.ShapeEnum || shape == spv.ShapeMask {
				f.enum(op)
			}
		}
		switch {
		case spec.Class == spv.ClassTypeDeclaration:
			f.typeDeclaration(m.Type(f.in.Result))
		case spec.Class == spv.ClassExtension:
			if ext, ok := f.in.ExtInst(); ok && ext.Spec != nil {
				f.need(ext.Spec.Availability, ext.Spec.Name)
			}
		case spec.Class == spv.ClassAtomic || spec.Class == spv.ClassImage:
			f.byOperandType()
		case f.storageOnly != 0:
			f.narrowArithmetic(spec.Class)
		}
	}
	return f.uses
}

func (f *useFinder) record(capability spv.Capability, detail string, declared bool) {
	for i := range f.uses {
		if f.uses[i].Capability == capability {
			return
		}
	}
	f.uses = append(f.uses, CapabilityUse{capability, f.in, detail, declared})
}

// credit records a use of the first of anyOf that the module declares, explicitly if possible.
func (f *useFinder) credit(detail string, anyOf ...spv.Capability) bool {
	for _, declared := range [...][]spv.Capability{f.Capabilities, f.effective} {
		for _, capability := range anyOf {
			if slices.Contains(declared, capability) {
				f.record(capability, detail, true)
				return true
			}
		}
	}
	return false
}

func (f *useFinder) hasExtension(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.Extensions, name) })
}

func (f *useFinder) need(a spv.Availability, detail string) {
	if len(a.Capabilities) == 0 || f.credit(detail, a.Capabilities...) {
		return
	}
	// SPV_AMD_shader_ballot opens the group instructions and their operations with no capability.
	if f.in.Opcode.Class() != spv.ClassGroup || !f.hasExtension("SPV_AMD_shader_ballot") {
		f.record(a.Capabilities[0], detail, false)
	}
}

func (f *useFinder) enum(op spv.Operand) {
	for value, e := range op.Kind().Enumerants(op.Word()) {
		switch builtIn := spv.BuiltIn(value); {
		case e == nil:
		case op.Kind() == spv.KindBuiltIn && (builtIn == spv.BuiltInPointSize || builtIn == spv.BuiltInClipDistance || builtIn == spv.BuiltInCullDistance):
			f.credit(e.Name, e.Capabilities...) // compilers declare all of gl_PerVertex, used or not
		default:
			f.need(e.Availability, e.Name)
		}
	}
}

var (
	storage8 = []spv.Capability{
		spv.CapabilityStorageBuffer8BitAccess, spv.CapabilityUniformAndStorageBuffer8BitAccess,
		spv.CapabilityStoragePushConstant8, spv.CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
	}
	storage16 = []spv.Capability{
		spv.CapabilityStorageBuffer16BitAccess, spv.CapabilityUniformAndStorageBuffer16BitAccess, spv.CapabilityStoragePushConstant16,
		spv.CapabilityStorageInputOutput16, spv.CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
	}
)

// width says what lets a module declare a number type: its capability or, for storage alone, others.
type width struct {
	scalar     reflect.Scalars
	capability spv.Capability
	storage    []spv.Capability
	extensions []string
}

var widths = []width{
	{reflect.Int8, spv.CapabilityInt8, storage8, nil},
	{reflect.Int16, spv.CapabilityInt16, storage16, []string{"SPV_AMD_gpu_shader_int16"}},
	{reflect.Float16, spv.CapabilityFloat16, append([]spv.Capability{spv.CapabilityFloat16Buffer}, storage16...), []string{"SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"}},
	{reflect.Int64, spv.CapabilityInt64, nil, nil},
	{reflect.Float64, spv.CapabilityFloat64, nil, nil},
}

func (f *useFinder) typeDeclaration(t *reflect.Type) {
	switch {
	case t == nil:
	case t.IsNumber():
		f.numberType(t)
	case t.Opcode == spv.OpTypeVector && t.Length.V > 4:
		f.need(spv.Availability{Capabilities: []spv.Capability{spv.CapabilityVector16, spv.CapabilityLongVectorEXT, spv.CapabilityVectorAnyINTEL}}, t.Length.String())
	case t.Opcode == spv.OpTypePointer:
		for _, s := range narrowStorageOf(t) {
			f.credit(t.StorageClass.V.String(), s.capability)
		}
	case t.Opcode == spv.OpTypeImage && t.Image.Dim == spv.DimCube && t.Image.Arrayed == 1:
		f.credit("Cube", spv.CapabilityImageCubeArray, spv.CapabilitySampledCubeArray)
	}
}

func (f *useFinder) numberType(t *reflect.Type) {
	detail := strconv.Itoa(int(t.Number.Width))
	for _, w := range widths {
		switch {
		case t.Scalars != w.scalar || f.credit(detail, w.capability) || f.hasExtension(w.extensions...):
		case !f.credit(detail, w.storage...):
			f.record(w.capability, detail, false)
		case slices.Contains(f.effective, spv.CapabilityShader):
			f.storageOnly |= w.scalar
		}
	}
}

// narrowArithmetic finds uses of a storage-only type beyond loading, storing and converting it.
func (f *useFinder) narrowArithmetic(class spv.Class) {
	var used reflect.Scalars
	switch {
	case f.in.Opcode == spv.OpConstant || f.in.Opcode == spv.OpSpecConstant:
		used = f.ValueType(f.in.Result).Scalars
	case class == spv.ClassArithmetic || class == spv.ClassBit || class == spv.ClassRelationalAndLogical:
		for op := range f.in.Arguments().All() {
			if op.Kind().IsID() {
				used |= f.ValueType(op.ID()).Scalars
			}
		}
	}
	for _, w := range widths {
		if used&f.storageOnly&w.scalar != 0 {
			f.record(w.capability, "", false)
		}
	}
}

// byOperandType credits capabilities that the grammar ties to no opcode or operand.
func (f *useFinder) byOperandType() {
	if f.in.Opcode.Class() == spv.ClassAtomic {
		if _, value := atomicTarget(f.Module, f.in); value.Scalars == reflect.Int64 {
			f.credit("", spv.CapabilityInt64Atomics)
		}
		return
	}
	op, ok := f.in.Arguments().Named("Image")
	if !ok {
		return
	}
	switch image := f.ValueType(op.ID()).Image; {
	case image == nil || image.ImageFormat != spv.ImageFormatUnknown || image.Dim == spv.DimSubpassData:
	case f.in.Opcode == spv.OpImageWrite:
		f.credit("", spv.CapabilityStorageImageWriteWithoutFormat)
	case strings.HasSuffix(f.in.Opcode.String(), "Read"):
		f.credit("", spv.CapabilityStorageImageReadWithoutFormat)
	}
}
