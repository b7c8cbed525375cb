package lint

// Rules lists every rule, in the order of the documents.
var Rules = []*Rule{
	uninitializedRead,
	unwrittenOutput,
	outOfBounds,
	undefinedMath,
}
