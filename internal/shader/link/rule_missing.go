package link

// MissingReference is the rule that says that a pipeline could not be checked in full.
const MissingReference = "missing-reference"

var missingReferenceRule = &Rule{
	Name:     MissingReference,
	Severity: Warning,
	Help: "A module, layout or library of the pipeline is in no archive of its root, or cannot be read. " +
		"What rests on it is not checked.",
	check: func(c *checker) {
		for _, what := range c.Missing {
			f := c.fault(nil, "", what, "it is missing, so the pipeline is not fully checked")
			f.Remedy = "put the archive that has it under the same root"
		}
	},
}
