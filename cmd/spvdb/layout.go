package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/layout"
	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/specialize"
)

type layoutOptions struct {
	corpus   corpusFlags
	format   string
	limits   reflect.Limits
	settings *specialize.Settings
}

func newLayout(a *app) *cobra.Command {
	o := layoutOptions{limits: reflect.DefaultLimits}
	cmd := &cobra.Command{
		Use:   "layout X...",
		Short: "Write the blocks as C or Rust declarations that check their offsets",
		Long: `Writes the buffers, push constants and shader records of the modules as structs, with explicit
padding and a compile-time check of every offset and size. The C is good as C++ too.
` + moduleHelp,
		Example: "  spvdb layout mesh.vert.spv mesh.frag.spv > mesh.h\n  spvdb layout cull.comp.spv --format rust --spec 0=64",
		Args:    cobra.MinimumNArgs(1),
		RunE:    func(cmd *cobra.Command, names []string) error { return o.run(cmd.Context(), a, names) },
	}
	o.settings = specFlag(cmd)
	o.corpus.addStoredFlags(cmd)
	formatFlag(cmd, &o.format, "c", "rust")
	typeLimitFlags(cmd, &o.limits.TypeDepth, &o.limits.Members)
	return cmd
}

func (o *layoutOptions) run(ctx context.Context, a *app, names []string) error {
	language := layout.C
	if o.format == "rust" {
		language = layout.Rust
	}
	file := layout.NewFile(language)
	err := o.corpus.find(ctx, a, func(finder locate.Finder) error {
		for _, name := range names {
			found, err := finder.Find(ctx, name)
			if err != nil {
				return err
			}
			if err := o.add(a, file, found); err != nil {
				return err
			}
		}
		return o.settings.Unmatched()
	})
	if err != nil {
		return err
	}
	if file.Empty() {
		a.warn("no module has a buffer, push constants or a shader record")
	}
	return file.Write(a.stdout)
}

func (o *layoutOptions) add(a *app, file *layout.File, found locate.Module) error {
	u, err := specialized(found, o.limits, o.settings)
	if err != nil {
		return err
	}
	m, err := u.Reflection()
	if err != nil {
		return unreadable(found, err)
	}
	if err := file.Add(found.Path, m); err != nil {
		return err
	}
	if missing := m.Incomplete(); missing != "" {
		a.warn(found.Path + " is not fully reflected: " + missing)
	}
	return nil
}
