// Package lint finds hazards: code that is valid SPIR-V, and yet has undefined results.
// Where an analysis cannot tell, its rule stays quiet.
package lint

// Severity is how much a rule's findings matter, unless a policy says otherwise.
type Severity string

// The severities. A rule that is a heuristic, or whose findings are often harmless, gives warnings.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Rule is one kind of hazard, with all that reports and documents say of it.
type Rule struct {
	Name     string
	Severity Severity
	Summary  string // one line
	Help     string // paragraphs of Markdown
	Example  Example

	check func(*pass) error
}

// Example is a whole GLSL shader that a rule flags, and its nearest correct twin.
type Example struct {
	Stage     string // as glslang's file extension: frag, vert, comp
	Bad, Good string
}

// Find returns the rule with this name, or nil.
func Find(name string) *Rule {
	for _, rule := range Rules {
		if rule.Name == name {
			return rule
		}
	}
	return nil
}
