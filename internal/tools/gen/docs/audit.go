package main

import (
	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/verdict"
)

// auditRules leaves the lint and pipeline rules to their own pages.
func auditRules() string {
	text := header("Rule", "Usually", "Raised when", "VUID")
	for _, rule := range verdict.Rules() {
		if rule.Family&(finding.DeviceRules|finding.PolicyRules) != 0 {
			text += row("`"+rule.Name+"`", string(rule.Severity), rule.Summary, rule.VUID)
		}
	}
	return text
}

func findings() string {
	text := header("Column", "Type", "Meaning")
	for _, column := range check.FindingsTable.Columns {
		text += row("`"+column.Name+"`", string(column.Type), column.Doc)
	}
	return text
}
