package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

func newLint(a *app) *cobra.Command {
	var g gate
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Find valid code that works on one GPU and not on another",
		Long: `Follows control and data flow to find hazards, such as a barrier that only some invocations reach.
It checks the database or, given paths, those files, and takes the audit's policy, baselines and formats.
Errors are exit status 1, and warnings alone 0.`,
		Example: `  spvdb lint build/shaders
  glslc -g sky.frag -o - | spvdb lint -
  spvdb lint --format sarif > lint.sarif
  spvdb lint --rule shared-race,divergent-barrier
  spvdb lint --spec RADIUS=8 blur.comp.spv`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			g.Families = finding.LintRules
			return g.run(cmd, a, paths)
		},
	}
	g.addPolicyFlags(cmd)
	g.addGateFlags(cmd)
	return cmd
}
