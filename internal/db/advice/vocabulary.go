package advice

import (
	"strings"

	"github.com/spvdb/spvdb/internal/shader/reflect"
	spv "github.com/spvdb/spvdb/spvparse"
)

// vocabularies lists what the enum columns can hold. A column's name means the same in every
// relation, unless it is given here with its relation's.
var vocabularies = map[string]func() []string{
	"addressing_model": enumerants(spv.KindAddressingModel),
	"builtin":          enumerants(spv.KindBuiltIn),
	"byte_order":       oneOf("little", "big"),
	"capability":       enumerants(spv.KindCapability),
	"decoration":       enumerants(spv.KindDecoration),
	"descriptor_type":  descriptorTypes,
	"direction":        oneOf("in", "out"),
	"ext_op":           extendedInstructions,
	"heap":             enumerants(spv.KindBuiltIn),
	"image_dim":        enumerants(spv.KindDim),
	"image_format":     enumerants(spv.KindImageFormat),
	"language":         enumerants(spv.KindSourceLanguage),
	"linkage":          enumerants(spv.KindLinkageType),
	"memory_model":     enumerants(spv.KindMemoryModel),
	"mode":             enumerants(spv.KindExecutionMode),
	"opcode":           opcodes,
	"resource_type":    oneOf("CBV", "SRV", "UAV", "SAMPLER", "SAMPLER|SRV"),
	"source_language":  enumerants(spv.KindSourceLanguage),
	"stage":            enumerants(spv.KindExecutionModel),
	"storage_class":    enumerants(spv.KindStorageClass),
	"terminator":       opcodes,

	"grammar_enums.kind":    operandKinds,
	"grammar_operands.kind": operandKinds,
	"operands.kind":         operandKinds,
	"pipelines.kind":        oneOf("graphics", "compute", "ray_tracing"),
	"types.kind":            typeKinds,

	"pipeline_bindings.descriptor_type": oneOf(), // a layout may name any that Vulkan has
}

// Vocabulary returns the names that a column can hold, or nil if they are not a closed set.
func Vocabulary(relation, column string) []string {
	for _, key := range []string{relation + "." + column, column} {
		if names := vocabularies[key]; names != nil {
			return names()
		}
	}
	return nil
}

func isEnumName(column string) bool {
	for key := range vocabularies {
		if key == column || strings.HasSuffix(key, "."+column) {
			return true
		}
	}
	return false
}

func oneOf(names ...string) func() []string { return func() []string { return names } }

func enumerants(kind spv.Kind) func() []string {
	return func() (names []string) {
		for _, e := range kind.Spec().Enumerants {
			names = append(names, e.Name)
		}
		return names
	}
}

func opcodes() (names []string) {
	for op := range spv.Opcodes() {
		names = append(names, op.String())
	}
	return names
}

func typeKinds() (names []string) {
	for _, opcode := range opcodes() {
		if kind, isType := strings.CutPrefix(opcode, "OpType"); isType {
			names = append(names, kind)
		}
	}
	return names
}

func extendedInstructions() (names []string) {
	for set := range spv.ExtSets() {
		for _, in := range set.Instructions {
			names = append(names, in.Name)
		}
	}
	return names
}

func operandKinds() []string {
	names := []string{spv.KindUnknown.String()}
	for kind := range spv.Kinds() {
		names = append(names, kind.String())
	}
	return names
}

func descriptorTypes() (names []string) {
	for _, t := range reflect.DescriptorTypes {
		names = append(names, string(t))
	}
	return names
}
