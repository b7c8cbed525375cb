package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/update"
)

type forgetOptions struct {
	update.Options
	build corpusFlags
	keep  int
	gpu   string
}

func newForget(a *app) *cobra.Command {
	var o forgetOptions
	cmd := &cobra.Command{
		Use:   "forget PATH... | --label LABEL [PATH...] | --keep N | --gpu CHIP[:DRIVER]",
		Short: "Drop paths or builds from the database, whether or not they still exist",
		Long:  "Drops all that it is asked to, or nothing. The modules that no file holds any more go too.",
		Example: `  spvdb forget build/old-shaders
  spvdb forget --label v1 build/shaders
  spvdb forget --label v1
  spvdb forget --keep 30`,
		Args: func(_ *cobra.Command, paths []string) error {
			named := len(paths) > 0 || o.build.Build.Known
			switch {
			case o.gpu != "" && (named || o.keep > 0):
				return errors.New("--gpu takes no path, no --label and no --keep")
			case o.keep > 0 && named:
				return errors.New("--keep takes no path and no --label")
			case o.keep == 0 && !named && o.gpu == "":
				return errors.New("give paths, --label or --keep, or else --gpu")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			o.Events.Notice = a.note
			if o.gpu != "" {
				return o.forgetFigures(cmd.Context(), a)
			}
			if len(paths) == 0 {
				return o.forgetBuilds(cmd.Context(), a)
			}
			dropped, err := update.Forget(cmd.Context(), a.database, o.build.Build, paths, o.Options)
			if err == nil {
				a.say("forgot %s", render.Count(dropped, "file"))
			}
			return err
		},
	}
	waitFlag(cmd, &o.Options)
	o.build.addLabelFlag(cmd, "drop the build with this `label`, or only these paths of it")
	cmd.Flags().Var(&parsed{"n", "", positive(&o.keep)}, "keep", "drop all but the newest n builds")
	onceFlag(cmd, &o.gpu, "gpu", "drop what was measured on this `chip[:driver]`")
	return cmd
}

func (o *forgetOptions) forgetFigures(ctx context.Context, a *app) error {
	gone, err := update.ForgetFigures(ctx, a.database, o.gpu, o.Options)
	for _, target := range gone {
		a.say("forgot the figures of %s, %s", target.GPU, target.Driver)
	}
	return err
}

func (o *forgetOptions) forgetBuilds(ctx context.Context, a *app) (err error) {
	var gone update.Forgotten
	if o.keep > 0 {
		gone, err = update.KeepNewest(ctx, a.database, o.keep, o.Options)
	} else {
		gone, err = update.ForgetBuild(ctx, a.database, o.build.Build.V, o.Options)
	}
	if err == nil {
		a.say("forgot %s, with %s and %s that no other holds",
			render.Count(gone.Builds, "build"), render.Count(gone.Files, "file"), render.Count(gone.Modules, "module"))
	}
	return err
}
