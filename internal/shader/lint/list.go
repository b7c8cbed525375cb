package lint

// Rules lists every rule, in the order of the documents.
var Rules = []*Rule{
	divergentDerivative,
	divergentBarrier,
	sharedRace,
	missingNonUniform,
	uninitializedRead,
	uninitializedShared,
	unwrittenOutput,
	outputCount,
	outOfBounds,
	subgroupSize,
	undefinedMath,
	mathDomain,
	halfRange,
	mediumpPosition,
}
