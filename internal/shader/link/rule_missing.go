package link

import "github.com/spvdb/spvdb/internal/shader/finding"

// MissingReference is the rule that says that a pipeline could not be checked in full.
const MissingReference = "missing-reference"

var missingReferenceRule = &Rule{
	Rule: finding.Rule{
		Name:     MissingReference,
		Family:   finding.PipelineRules,
		Severity: finding.Warning,
		Summary: "A module, layout or library of the pipeline is in no archive of its root, or cannot be read. " +
			"What rests on it is not checked",
		Help: "Put the archive that has it under the same root.",
	},
	check: func(c *checker) {
		for _, what := range c.Missing {
			c.fault(nil, "", what, "it is in no archive of this root, or cannot be read, so the pipeline is not fully checked")
		}
	},
}
