package main

import (
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/link"
)

func pipelineRules() string {
	text := header("Rule", "Severity", "Raised when")
	for _, rule := range link.Rules {
		if rule.Family != finding.PipelineRules {
			continue // the audit's own table has it
		}
		text += row("`"+rule.Name+"`", string(rule.Severity), rule.Summary)
	}
	return text
}
