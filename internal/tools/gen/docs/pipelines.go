package main

import "github.com/spvdb/spvdb/internal/shader/link"

func pipelineRules() string {
	text := header("Rule", "Severity", "Raised when")
	for _, rule := range link.Rules {
		text += row("`"+rule.Name+"`", string(rule.Severity), rule.Summary)
	}
	return text
}
