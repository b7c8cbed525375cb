// Package finding is the vocabulary that the checking engines share: rules, severities and places.
package finding

import "strings"

// Severity says whether a finding fails a check.
type Severity string

// The severities. A heuristic, or a fault that is often harmless, gives warnings.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Off     Severity = "off" // only in a policy
)

// Lower returns the severity in its usual spelling, however a person typed it.
func (s Severity) Lower() Severity { return Severity(strings.ToLower(string(s))) }

// Family is a set of rules that run together.
type Family uint8

// The families. Each command runs some of them.
const (
	DeviceRules     Family = 1 << iota // what a module needs, against targets and lists
	PipelineRules                      // how stages, layouts and vertex input fit together
	PolicyRules                        // a policy's own rules, and its upkeep
	LintRules                          // hazards in the code
	ValidationRules                    // what spirv-val says

	AuditRules = DeviceRules | PipelineRules | PolicyRules
	EveryRule  = AuditRules | LintRules | ValidationRules
)

// Rule is one kind of finding, as policies, reports and the manual know it. Each engine embeds it
// beside its own way to check.
type Rule struct {
	Name     string
	Family   Family
	Severity Severity // of its findings, unless one of them or a policy says otherwise
	Summary  string   // when it is raised, in one line
	Help     string   // what to do about it, in paragraphs of Markdown
}

// Limit is the rule that both a module and a pipeline can break.
var Limit = Rule{
	Name:     "limit",
	Family:   DeviceRules,
	Severity: Error,
	Summary:  "An entry point or pipeline is past one of the target's limits",
	Help:     "Use less of what the finding measures, or give the target a smaller variant of the shader.",
}

// Feature is the rule about needs that no capability reveals.
var Feature = Rule{
	Name:     "feature",
	Family:   DeviceRules,
	Severity: Error,
	Summary:  "The code or a pipeline's state needs a feature or property that the target lacks",
	Help:     "Rewrite what the finding names, or require the feature of the device.",
}
