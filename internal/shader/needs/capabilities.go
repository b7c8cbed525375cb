package needs

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"sync"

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
func (u CapabilityUse) Reason() string { return u.evidence().text() }

func (u CapabilityUse) evidence() evidence { return byInstruction(u.Instruction).because(u.Detail) }

func firstUse(uses []CapabilityUse, capability spv.Capability) (CapabilityUse, bool) {
	for _, use := range uses {
		if use.Capability == capability {
			return use, true
		}
	}
	return CapabilityUse{}, false
}

type useFinder struct {
	*reflect.Module
	effective  []spv.Capability
	uses       []CapabilityUse
	in         *spv.Instruction
	takesEnums []bool
	// storageOnly holds the narrow types that the module may store but not compute with.
	storageOnly reflect.Scalars
	// With creditsAll, a use counts for every declared capability and extension that would serve it.
	creditsAll bool
	extensions []string
}

func newUseFinder(m *reflect.Module) *useFinder {
	return &useFinder{Module: m, effective: reflect.Implied(m.Capabilities), takesEnums: takesEnums()}
}

// CapabilityUses returns each capability that the module's code needs, in order of first use.
func CapabilityUses(m *reflect.Module) []CapabilityUse {
	f := newUseFinder(m)
	for i := range m.Instructions {
		f.visit(&m.Instructions[i])
	}
	return f.uses
}

// takesEnums says, by opcode, whether any operand can be an enum or a mask. Most have only ids.
var takesEnums = sync.OnceValue(func() []bool {
	table := make([]bool, math.MaxUint16+1)
	for opcode := range spv.Opcodes() {
		table[opcode] = slices.ContainsFunc(opcode.Spec().Operands, func(op spv.OperandSpec) bool {
			bringsMore := op.Kind == spv.KindLiteralExtInstInteger || op.Kind == spv.KindLiteralSpecConstantOpInteger
			return isEnum(op.Kind) || bringsMore
		})
	}
	return table
})

func isEnum(kind spv.Kind) bool {
	shape := kind.Spec().Shape
	return shape == spv.ShapeEnum || shape == spv.ShapeMask
}

// enumerants yields each enum value and mask bit among an instruction's operands that the grammar knows.
func enumerants(in *spv.Instruction) iter.Seq2[spv.Kind, *spv.EnumerantSpec] {
	return func(yield func(spv.Kind, *spv.EnumerantSpec) bool) {
		for op := range in.Arguments().All() {
			if !isEnum(op.Kind()) {
				continue
			}
			for _, e := range op.Kind().Enumerants(op.Word()) {
				if e != nil && !yield(op.Kind(), e) {
					return
				}
			}
		}
	}
}

func (f *useFinder) visit(in *spv.Instruction) {
	spec := in.Opcode.Spec()
	if spec == nil || in.Opcode == spv.OpCapability { // a capability's own list is what it implies
		return
	}
	f.in = in
	if len(spec.Capabilities) > 0 || f.creditsAll {
		f.need(&spec.Availability, "")
	}
	if f.takesEnums[in.Opcode] {
		for kind, e := range enumerants(in) {
			f.enum(kind, e)
		}
	}
	switch {
	case spec.Class == spv.ClassTypeDeclaration:
		f.typeDeclaration(f.Type(in.Result))
	case spec.Class == spv.ClassExtension:
		if ext, ok := in.ExtInst(); ok && ext.Spec != nil {
			f.need(&ext.Spec.Availability, ext.Spec.Name)
		}
	case spec.Class == spv.ClassAtomic:
		if atomicValue(f.Module, in).Scalars == reflect.Int64 {
			f.credit("", spv.CapabilityInt64Atomics)
		}
	case in.Opcode == spv.OpImageWrite:
		f.withoutFormat(spv.CapabilityStorageImageWriteWithoutFormat)
	case in.Opcode == spv.OpImageRead || in.Opcode == spv.OpImageSparseRead:
		f.withoutFormat(spv.CapabilityStorageImageReadWithoutFormat)
	case f.storageOnly != 0:
		f.narrowArithmetic(spec.Class)
	}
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
func (f *useFinder) credit(detail string, anyOf ...spv.Capability) (found bool) {
	for _, declared := range [...][]spv.Capability{f.Capabilities, f.effective} {
		for _, capability := range anyOf {
			if slices.Contains(declared, capability) && (!found || f.creditsAll) {
				f.record(capability, detail, true)
				found = true
			}
		}
		if found && !f.creditsAll {
			break
		}
	}
	return found
}

func (f *useFinder) hasExtension(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(f.Extensions, name) })
}

func (f *useFinder) need(a *spv.Availability, detail string) {
	if f.creditsAll {
		f.noteExtensions(a.Extensions)
	}
	if len(a.Capabilities) == 0 || f.credit(detail, a.Capabilities...) {
		return
	}
	// SPV_AMD_shader_ballot opens the group instructions and their operations with no capability.
	if f.in.Opcode.Class() != spv.ClassGroup || !f.hasExtension("SPV_AMD_shader_ballot") {
		f.record(a.Capabilities[0], detail, false)
	}
}

func (f *useFinder) noteExtensions(names []string) {
	for _, name := range names {
		if !slices.Contains(f.extensions, name) {
			f.extensions = append(f.extensions, name)
		}
	}
}

// isPerVertex reports whether compilers declare the built-in with all of gl_PerVertex, used or not.
func isPerVertex(builtIn spv.BuiltIn) bool {
	return builtIn == spv.BuiltInPointSize || builtIn == spv.BuiltInClipDistance || builtIn == spv.BuiltInCullDistance
}

func (f *useFinder) enum(kind spv.Kind, e *spv.EnumerantSpec) {
	if kind == spv.KindBuiltIn && isPerVertex(spv.BuiltIn(e.Value)) {
		f.credit(e.Name, e.Capabilities...)
	} else {
		f.need(&e.Availability, e.Name)
	}
}

var (
	storage8 = []spv.Capability{
		spv.CapabilityStorageBuffer8BitAccess, spv.CapabilityUniformAndStorageBuffer8BitAccess,
		spv.CapabilityStoragePushConstant8, spv.CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
	}
	storage16 = []spv.Capability{
		spv.CapabilityStorageBuffer16BitAccess, spv.CapabilityUniformAndStorageBuffer16BitAccess,
		spv.CapabilityStoragePushConstant16, spv.CapabilityStorageInputOutput16,
		spv.CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,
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
	{reflect.Float16, spv.CapabilityFloat16, append([]spv.Capability{spv.CapabilityFloat16Buffer}, storage16...),
		[]string{"SPV_AMD_gpu_shader_half_float", "SPV_AMD_gpu_shader_half_float_fetch"}},
	{reflect.Int64, spv.CapabilityInt64, nil, nil},
	{reflect.Float64, spv.CapabilityFloat64, nil, nil},
}

var longVectors = spv.Availability{
	Capabilities: []spv.Capability{spv.CapabilityVector16, spv.CapabilityLongVectorEXT, spv.CapabilityVectorAnyINTEL},
}

func (f *useFinder) typeDeclaration(t *reflect.Type) {
	switch {
	case t == nil:
	case t.IsNumber():
		f.numberType(t)
	case t.Opcode == spv.OpTypeVector && t.Length.V > 4:
		f.need(&longVectors, t.Length.String())
	case t.Opcode == spv.OpTypePointer:
		for _, s := range narrowWidthsOf(t) {
			f.credit(t.StorageClass.V.String(), s.capability)
		}
	case isCubeArray(t):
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

// withoutFormat credits a capability that the grammar ties to no opcode or operand.
func (f *useFinder) withoutFormat(capability spv.Capability) {
	image := f.ValueType(operand(f.in, "Image")).Image
	if image != nil && image.ImageFormat == spv.ImageFormatUnknown && image.Dim != spv.DimSubpassData {
		f.credit("", capability)
	}
}
