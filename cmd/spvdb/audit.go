package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/shader/finding"
)

func newAudit(a *app) *cobra.Command {
	var g gate
	cmd := &cobra.Command{
		Use:   "audit [PATH...]",
		Short: "Fail if some shader will not run on a target",
		Long: `Checks capabilities, extensions, SPIR-V versions, limits, features and known pipelines against each target, with no GPU.
It checks the database or, given paths, those files, leaving no database behind.
Unreadable files are errors. No modules, an unfinished ingest or a stale database is exit status 2.`,
		Example: `  spvdb audit build/shaders --profile android-2022 --profile devices/
  spvdb audit --profile android-2022 --by file
  spvdb audit --deny Float64,Int64
  spvdb audit --profile roadmap-2022 --write-baseline spvdb-baseline.json`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			g.Families = finding.AuditRules
			return g.run(cmd, a, paths)
		},
	}
	g.addFlags(cmd)
	g.addLintFlag(cmd)
	g.addGateFlags(cmd)
	return cmd
}
