// Package lint finds hazards: code that is valid SPIR-V, and yet has undefined results.
// Where an analysis cannot tell, its rule stays quiet.
package lint

import "github.com/spvdb/spvdb/internal/shader/finding"

// Rule is one kind of hazard, with all that reports and documents say of it.
type Rule struct {
	finding.Rule
	Example Example

	check func(*pass) error
}

// Example is a whole GLSL shader that a rule flags, and its nearest correct twin.
type Example struct {
	Stage     string // as glslang's file extension: frag, vert, comp
	Bad, Good string
}
