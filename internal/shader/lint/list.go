package lint

// Rules lists every rule, in the order of the documents.
var Rules = []*Rule{
	divergentDerivative,
	divergentBarrier,
	missingNonUniform,
	uninitializedRead,
	unwrittenOutput,
	outOfBounds,
	subgroupSize,
	undefinedMath,
}
