package main

import (
	"fmt"
	"strings"

	"github.com/spvdb/spvdb/internal/shader/lint"
)

func lintRules() string {
	var text strings.Builder
	text.WriteString("\n" + header("Rule", "Severity", "Finds"))
	for _, r := range lint.Rules {
		text.WriteString(row(fmt.Sprintf("[`%s`](#%[1]s)", r.Name), string(r.Severity), r.Summary))
	}
	for _, r := range lint.Rules {
		fmt.Fprintf(&text, "\n### %s\n\n%s\n", r.Name, strings.TrimSpace(r.Help))
		fmt.Fprintf(&text, "\nBad:\n\n```glsl\n%s```\n\nGood:\n\n```glsl\n%s```\n", r.Example.Bad, r.Example.Good)
	}
	return text.String()
}
