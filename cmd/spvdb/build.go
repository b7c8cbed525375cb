package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/build"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/update"
	"github.com/spvdb/spvdb/internal/policy"
)

// builder is spvdb build.
type builder struct {
	*app
	policyPath string
	compiling  build.Options
	storing    update.Options
}

func newBuild(a *app) *cobra.Command {
	b := builder{app: a}
	var watch bool
	cmd := &cobra.Command{
		Use:   "build",
		Short: "Compile the variants of the policy's shaders, and ingest them",
		Long: `Compiles every variant of the [[shaders]] in spvdb.toml with your own glslc, glslang, dxc or slangc,
and ingests the modules. Only what changed is compiled again. A variant that does not compile is exit status 1.

  [[shaders]]
  sources = ["src/*.frag", "src/*.vert"]
  flags = ["-O"]
  defines = { FOG = [0, 1], TAPS = [4, 8] }`,
		Example: `  spvdb build
  spvdb build --watch
  spvdb build --out build/shaders --label v2`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			b.policyPath = cmp.Or(b.policyPath, defaultPolicy)
			if watch {
				return b.watch(cmd.Context())
			}
			return b.run(cmd.Context())
		},
	}
	fileFlag(cmd, &b.policyPath, "policy", "the policy `file` (default "+defaultPolicy+")")
	fileFlag(cmd, &b.compiling.Out, "out", "write the modules to this `folder` too")
	cmd.Flags().BoolVar(&watch, "watch", false, "build and lint again on each save, until Ctrl-C")
	cmd.Flags().IntVarP(&b.compiling.Jobs, "jobs", "j", 0, "compilers to run at once (default one a core)")
	countFlag(cmd, &b.compiling.MostVariants, "max-variants", build.DefaultMostVariants, "most variants of all sources together")
	buildFlags(cmd, &b.storing)
	waitFlag(cmd, &b.storing)
	return cmd
}

func (b *builder) run(ctx context.Context) error {
	start := time.Now()
	p, err := policy.Load(b.policyPath)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no %s to say what to compile; spvdb build --help shows one", b.policyPath)
	} else if err != nil {
		return err
	}
	b.compiling.Progress = b.progress
	built, err := build.Run(ctx, p, b.compiling)
	for _, message := range built.Messages {
		b.say("%s", message)
	}
	if err != nil {
		return err
	}
	stored, err := b.store(ctx, p, built)
	if err != nil {
		return err
	}
	b.say("%s of %s: %d compiled, %d cached, %d failed (%.1f s)", render.Count(built.Compiled+built.Cached+built.Failed, "variant"),
		render.Count(built.Sources, "source"), built.Compiled, built.Cached, built.Failed, time.Since(start).Seconds())
	return b.warnOf(stored)
}

func (b *builder) store(ctx context.Context, p *policy.Policy, built build.Summary) (update.Summary, error) {
	options := b.storing
	options.Jobs, options.Events = b.compiling.Jobs, b.events(false)
	options.Include, options.Exclude = []string{}, []string{} // an ingest of a folder above may have had some
	if built.Failed > 0 {
		options.Events.Unreadable = nil // the compilers have said why, once for all
	}
	return update.Run(ctx, b.database, []string{build.Dir(p)}, options)
}

// watch ends only if the first round cannot do its job. Later ones wait for the next save to mend that.
func (b *builder) watch(ctx context.Context) error {
	rounds := 0
	return build.Watch(ctx, b.policyPath, func() error {
		rounds++
		err := b.run(ctx)
		if err == nil {
			err = b.lint(ctx)
		}
		switch {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // Ctrl-C is how a watch ends
		case err == nil || errors.Is(err, errFindings):
		case rounds == 1:
			return err
		default:
			b.fail(err)
		}
		b.note("watching for changes; Ctrl-C stops")
		return nil
	})
}

func (b *builder) lint(ctx context.Context) error {
	arguments := []string{"lint", "--db=" + b.database, "--policy=" + b.policyPath, "--label=" + b.storing.Label}
	root := newRoot(b.app)
	root.SetArgs(arguments)
	return root.ExecuteContext(ctx)
}
