package tables

import (
	"slices"
	"strings"

	rel "github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/vulkan"
	spv "github.com/spvdb/spvdb/spvparse"
)

type opcodeSpec = *spv.InstructionSpec

func opcodeSpecs() (specs []opcodeSpec) {
	for op := range spv.Opcodes() {
		specs = append(specs, op.Spec())
	}
	return specs
}

func versionText(v spv.Version) string {
	if v == 0 {
		return ""
	}
	return v.String()
}

func availabilityFields[T any](get func(T) spv.Availability) []rel.Field[T] {
	return rel.Lift(get,
		rel.Text("version", "First core SPIR-V version with it; NULL when it is in none.", func(a spv.Availability) string { return versionText(a.Version) }),
		rel.Text("last_version", "Last version with it, if it was removed.", func(a spv.Availability) string { return versionText(a.LastVersion) }),
		rel.JSON("capabilities", "Any one enables it. For a capability, those that it implies.", func(a spv.Availability) string { return namesJSON(a.Capabilities) }),
		rel.JSON("extensions", "Any one adds it.", func(a spv.Availability) string { return namesJSON(a.Extensions) }),
	)
}

func opcodeAvailability(s opcodeSpec) spv.Availability { return s.Availability }

var opcodeName = rel.Word("opcode", "Its name.", func(s opcodeSpec) string { return s.Name })

var grammarOpcodes = rel.DefineStatic(rel.Relation{
	Name: "grammar_opcodes", Doc: "One row per core opcode of the SPIR-V grammar.",
	Example: "SELECT class, sum(n) AS total FROM opcode_counts JOIN grammar_opcodes USING (opcode) GROUP BY class",
	Indexes: []rel.Index{{Columns: []string{"opcode"}}},
}, opcodeSpecs, append([]rel.Field[opcodeSpec]{
	opcodeName,
	rel.Int("value", "Its number.", func(s opcodeSpec) uint32 { return s.Number }),
	rel.JSON("aliases", "Its other names.", func(s opcodeSpec) string { return namesJSON(s.Aliases) }),
	rel.Word("class", "Such as `Arithmetic`.", func(s opcodeSpec) string { return string(s.Class) }),
	rel.Int("operand_count", "Its rows in `grammar_operands`.", func(s opcodeSpec) int { return len(s.Operands) }),
}, availabilityFields(opcodeAvailability)...)...)

type operandSpec = *pair[opcodeSpec, spv.OperandSpec]

var grammarOperands = rel.DefineStatic(rel.Relation{
	Name: "grammar_operands", Doc: "One row per operand of a core opcode.",
	Example: "SELECT ordinal, name, kind, quantifier FROM grammar_operands WHERE opcode = 'OpImageFetch'",
}, func() []operandSpec {
	return flatten(opcodeSpecs(), func(s opcodeSpec) []spv.OperandSpec { return s.Operands })
}, append(rel.Lift(func(p operandSpec) opcodeSpec { return p.owner }, opcodeName),
	rel.Int("ordinal", "Counted from 0.", func(p operandSpec) int { return p.index }),
	rel.Word("name", "NULL where the grammar gives none.", func(p operandSpec) string { return p.item.Name }),
	rel.Enum("kind", "Such as `IdResultType`, `IdScope` or `ImageOperands`.", func(p operandSpec) spv.Kind { return p.item.Kind }),
	rel.Enum("quantifier", "`one`, `optional` or `repeated`.", func(p operandSpec) spv.Quantifier { return p.item.Quantifier }),
	rel.Bool("is_id", "It is an id.", func(p operandSpec) bool { return p.item.Kind.IsID() }),
)...)

type enumSpec = *pair[spv.Kind, spv.EnumerantSpec]

var grammarEnums = rel.DefineStatic(rel.Relation{
	Name: "grammar_enums", Doc: "One row per value of an enum, or bit of a mask.",
	Example: "SELECT name, value, aliases FROM grammar_enums WHERE kind = 'Capability' AND name LIKE '%16BitAccess'",
}, func() []enumSpec {
	return flatten(slices.Collect(spv.Kinds()), func(k spv.Kind) []spv.EnumerantSpec { return k.Spec().Enumerants })
}, slices.Concat([]rel.Field[enumSpec]{
	rel.Enum("kind", "Such as `Capability`.", func(e enumSpec) spv.Kind { return e.owner }),
	rel.Word("name", "The spelling that relations use.", func(e enumSpec) string { return e.item.Name }),
	rel.Int("value", "Its number.", func(e enumSpec) uint32 { return e.item.Value }),
	rel.JSON("aliases", "Its other names.", func(e enumSpec) string { return namesJSON(e.item.Aliases) }),
	rel.Bool("is_mask", "Values of this kind combine as bits.", func(e enumSpec) bool { return e.owner.Spec().Shape == spv.ShapeMask }),
	rel.JSON("parameters", "Kinds of the operands that follow it.", func(e enumSpec) string { return kindsJSON(e.item.Parameters) }),
	rel.Word("ext_set", "The extended set that defines the kind; NULL for the core grammar.", func(e enumSpec) string { return e.owner.Spec().ExtSet }),
}, availabilityFields(func(e enumSpec) spv.Availability { return e.item.Availability }))...)

func kindsJSON(specs []spv.OperandSpec) string {
	return arrayJSON(specs, func(s spv.OperandSpec) string { return `"` + s.Kind.String() + `"` })
}

type extOpcodeSpec = *pair[*spv.ExtSetSpec, opcodeSpec]

var grammarExtOpcodes = rel.DefineStatic(rel.Relation{
	Name: "grammar_ext_opcodes", Doc: "One row per instruction of an extended set.",
	Example: "SELECT ext_op, capabilities FROM grammar_ext_opcodes WHERE ext_set = 'GLSL.std.450' AND capabilities <> '[]'",
}, func() []extOpcodeSpec {
	return flatten(slices.Collect(spv.ExtSets()), func(set *spv.ExtSetSpec) []opcodeSpec { return pointers(set.Instructions) })
}, slices.Concat([]rel.Field[extOpcodeSpec]{
	rel.Word("ext_set", "As imported. A name that ends in a dot is followed by a version number.", func(e extOpcodeSpec) string { return e.owner.Name }),
	rel.Word("ext_op", "Its name.", func(e extOpcodeSpec) string { return e.item.Name }),
	rel.Int("value", "Its number.", func(e extOpcodeSpec) uint32 { return e.item.Number }),
	rel.JSON("operand_kinds", "Kinds of its operands.", func(e extOpcodeSpec) string { return kindsJSON(e.item.Operands) }),
}, ofItem[*spv.ExtSetSpec](availabilityFields(opcodeAvailability)...))...)

type enable = vulkan.Enable

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

var vulkanEnables = rel.DefineStatic(rel.Relation{
	Name:    "vulkan_enables",
	Doc:     "One row per way in which a Vulkan device can allow a capability or SPIR-V extension, from the registry. Any one suffices; with no row, Vulkan forbids it.",
	Example: "SELECT DISTINCT capability, member FROM capabilities JOIN vulkan_enables USING (capability) WHERE member IS NOT NULL",
}, func() []enable { return vulkan.AllEnables() },
	rel.Word("capability", "The capability that is allowed, or NULL.", func(e enable) string { return when(!strings.HasPrefix(e.Name, "SPV_"), e.Name) }),
	rel.Word("extension", "The SPIR-V extension that is allowed, or NULL.", func(e enable) string { return when(strings.HasPrefix(e.Name, "SPV_"), e.Name) }),
	rel.Text("vulkan_version", "A core version that suffices, such as `1.2`.", func(e enable) string {
		v, ok := e.Provider.Version()
		return when(ok, v.String())
	}),
	rel.Word("vulkan_extension", "A Vulkan extension that suffices.", func(e enable) string { return when(e.Provider.IsExtension(), string(e.Provider)) }),
	rel.Word("struct", "The struct of a feature or property that suffices.", func(e enable) string { return e.Struct }),
	rel.Word("member", "That feature or property.", func(e enable) string { return e.Member }),
	rel.Word("flag", "The bit that the property must have; NULL for a Boolean.", func(e enable) string { return e.Flag }),
	rel.JSON("requires", "Versions and extensions, of which the device must have one beside the member.", func(e enable) string { return namesJSON(e.Requires) }),
)
