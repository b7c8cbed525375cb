package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/check"
	"github.com/spvdb/spvdb/internal/app/requirements"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/load"
)

func newRequirements(a *app) *cobra.Command {
	var s corpusFlags
	var format string
	var inspector check.Inspector
	s.reading.Use.Purpose = load.NeedsOnly
	cmd := &cobra.Command{
		Use:   "requirements [PATH...]",
		Short: "Show what the shaders need of a device",
		Long: `Gives the lowest Vulkan version, and the extensions, features and limits to ask for at device
creation, each with how many shaders need it. It reads the database or, given paths, those files.`,
		Example: "  spvdb requirements\n  spvdb requirements --format profile > our-profile.json",
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) > 0 {
				s.reading.Use.Inspect = inspector.Hook()
			}
			if err := s.open(cmd.Context(), a, paths); err != nil {
				return err
			}
			defer s.db.Close()
			r, err := requirements.Of(cmd.Context(), s.db, &inspector)
			if err != nil {
				return err
			}
			switch format {
			case "json":
				err = render.JSON(a.stdout, r)
			case "profile":
				for _, q := range r.Impossible {
					a.say("error: left out, as no device can run it: %s (%s)", q.Name, render.Count(q.Shaders, "shader"))
				}
				err = r.WriteProfile(a.stdout)
			default:
				err = r.WriteText(a.stdout, a.width())
			}
			return conclude(len(r.Impossible) == 0, err)
		},
	}
	s.addFlags(cmd)
	inspector.Spec = specFlag(cmd)
	formatFlag(cmd, &format, "text", "json", "profile")
	return cmd
}
