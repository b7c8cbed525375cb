// Package tables defines each relation of a spvdb database once. One definition feeds the stored
// table, the table decoded on demand, the export and the docs.
package tables

import (
	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/figures"
	"github.com/spvdb/spvdb/internal/db/pipelines"
	"github.com/spvdb/spvdb/internal/db/relation"
	"github.com/spvdb/spvdb/internal/vulkan"
	"github.com/spvdb/spvdb/spvparse"
)

// FormatVersion rises with each release that stores anything differently.
const FormatVersion = 3

// Catalog is everything that a database of today's format holds.
var Catalog = &catalog.Catalog{
	FormatVersion:  FormatVersion,
	GrammarVersion: spvparse.GrammarVersion + ".vk" + vulkan.RegistryVersion,
	Relations:      allRelations,
}

// allRelations is in the order of the docs.
var allRelations = []*relation.Relation{
	meta,
	files,
	builds,
	modules,
	hashes,
	capabilities,
	effectiveCapabilities,
	imports,
	extensions,
	capabilityUses,
	entryPoints,
	executionModes,
	bindings,
	pushConstants,
	blockMembers,
	rayVariables,
	rayMembers,
	heapResources,
	heapMembers,
	interfaceVariables,
	varyings,
	entryPointVariables,
	entryPointBindings,
	specConstants,
	instructions,
	opcodeCounts,
	types,
	typeMembers,
	constants,
	variables,
	functions,
	calls,
	code,
	basicBlocks,
	edges,
	loops,
	uses,
	outputDependencies,
	entryPointCosts,
	decorations,
	names,
	sources,
	fileSources,
	defines,
	operands,
	sourceLines,
	hazards,
	pipelines.Relation(),
	pipelines.Stages.Relation,
	pipelines.Bindings.Relation,
	pipelines.PushConstants.Relation,
	pipelines.Attributes.Relation,
	stageGroups,
	figures.GPUs,
	figures.Costs,
	figures.Stats,
	figures.Failures,
	grammarOpcodes,
	grammarOperands,
	grammarEnums,
	grammarExtOpcodes,
	vulkanEnables,
	auditNeeds,
	recordedVariants,
}
