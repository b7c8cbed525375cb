package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/manual"
	"github.com/spvdb/spvdb/internal/base/render"
)

func newProfiles(a *app) *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "profiles",
		Short:   "List the built-in audit targets",
		Example: "  spvdb profiles",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return manual.Profiles(render.New(format, a.stdout, a.width())) },
	}
	formatFlag(cmd, &format, render.Formats...)
	return cmd
}
