package verdict

import (
	"cmp"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

// RuleInvalid is the rule whose findings are the complaints of spirv-val.
const RuleInvalid = "spirv-val"

var invalidRule = Rule{
	Rule: finding.Rule{
		Name:     RuleInvalid,
		Family:   finding.ValidationRules,
		Severity: finding.Error,
		Summary:  "With `--validate`: `spirv-val` rejects the module, or warns of it",
		Help:     "A driver may crash on an invalid module, or compile it wrongly. Correct the source, or update the compiler that made it.",
	},
}

// Validates reports whether the modules are to be given to spirv-val.
func (a *Audit) Validates() bool { return a.raises(RuleInvalid) && findRule(a.own, RuleInvalid) == nil }

// Complaint is one thing that spirv-val says of a module.
type Complaint struct {
	Severity finding.Severity
	VUID     string // if it names one
	Opcode   string // of the instruction, if it names one
	Site     finding.Site
}

// Invalid raises a finding for a complaint.
func (s *FileRun) Invalid(c Complaint) {
	s.Add(Problem{Rule: RuleInvalid, Severity: c.Severity, Subject: cmp.Or(c.VUID, c.Opcode), VUID: c.VUID}, c.Site)
}
