package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/measure"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/update"
	"github.com/spvdb/spvdb/internal/gpu/driver"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

// gpuFlags names the compilers to run.
type gpuFlags struct {
	gpus, manifests []string
	driver.Limits
}

func (g *gpuFlags) addFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().StringSliceVar(&g.gpus, "gpu", nil, usage+" this `chip`, such as steam-deck, navi21 or local; repeatable")
	_ = cmd.RegisterFlagCompletionFunc("gpu", cobra.FixedCompletions(driver.Names(), cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringArrayVar(&g.manifests, "driver", nil, "the driver's manifest `file` (default the installed one); repeatable")
	cmd.Flags().DurationVar(&g.Time, "timeout", driver.DefaultLimits.Time, "longest time to compile one pipeline")
	sizeFlag(cmd, &g.Memory, "max-memory", driver.DefaultLimits.Memory, "most memory of one worker")
}

// use opens each driver for each chip, so that a slip is found before any work is done.
func (g *gpuFlags) use(ctx context.Context, work func([]*driver.Driver) error) error {
	switch {
	case len(g.gpus) == 0:
		return errors.New("name a chip with --gpu, such as steam-deck or navi21")
	case g.Time <= 0:
		return fmt.Errorf("--timeout: %w", errNotPositive)
	case slices.Contains(g.manifests, ""):
		return errors.New("--driver names no file")
	case g.manifests == nil:
		g.manifests = []string{""}
	}
	var drivers []*driver.Driver
	for _, gpu := range g.gpus {
		for _, manifest := range g.manifests {
			d, err := driver.Open(ctx, driver.Options{GPU: gpu, Manifest: manifest, Limits: g.Limits})
			if err != nil {
				return err
			}
			defer d.Close()
			isSame := func(other *driver.Driver) bool {
				return other.GPU == d.GPU && other.Version == d.Version && other.Build == d.Build
			}
			if !slices.ContainsFunc(drivers, isSame) {
				drivers = append(drivers, d)
			}
		}
	}
	return work(drivers)
}

// printCode lists a module's machine code. An entry point that gives none is a fault of the shader's.
func (g *gpuFlags) printCode(ctx context.Context, a *app, path string, u *analysis.Unit) error {
	return g.use(ctx, func(drivers []*driver.Driver) error {
		allCompiled := true
		for _, d := range drivers {
			listings, err := measure.Listings(ctx, d, u)
			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			for _, l := range listings {
				if l.Reason != "" {
					allCompiled = false
					a.say("%s: %s (%s) on %s: %s", path, l.Entry, l.Stage, d.GPU, l.Reason)
				} else if err := l.Write(a.stdout, d); err != nil {
					return err
				}
			}
		}
		return conclude(allCompiled, nil)
	})
}

// measureCommand is the flags of spvdb measure.
type measureCommand struct {
	measure.Options
	gpu     gpuFlags
	shaders corpusFlags
	policy  checkFlags
	format  string
}

func newMeasure(a *app) *cobra.Command {
	var m measureCommand
	cmd := &cobra.Command{
		Use:   "measure [PATH...]",
		Short: "Compile for a GPU with its real driver, and store registers, spills and occupancy",
		Long: `Compiles every entry point with Mesa's AMD driver, which needs no GPU, and stores the compiler's figures
in gpu_costs and gpu_stats. What has no figures is in gpu_failures. Paths are ingested first.
What has been measured with the same driver is not compiled again.`,
		Example: `  spvdb measure --gpu steam-deck
  spvdb measure build/shaders --gpu navi21 --gpu polaris10
  spvdb query @gpu-registers`,
		RunE: func(cmd *cobra.Command, paths []string) (err error) {
			if m.Policy, err = m.policy.loadPolicy(); err != nil {
				return err
			}
			return m.gpu.use(cmd.Context(), func(drivers []*driver.Driver) error { return m.run(cmd.Context(), a, drivers, paths) })
		},
	}
	m.gpu.addFlags(cmd, "compile for")
	m.shaders.addFlags(cmd)
	m.policy.addPolicyFlags(cmd)
	waitFlag(cmd, &m.shaders.reading)
	formatFlag(cmd, &m.format, "text", "json")
	cmd.Flags().Lookup("jobs").Usage = "pipelines to compile at once (default one a core)"
	cmd.Flags().BoolVar(&m.Alone, "alone", false, "compile each entry point by itself, even if it is in a pipeline")
	cmd.Flags().BoolVar(&m.Retry, "retry", false, "compile again what failed before")
	return cmd
}

func (m *measureCommand) run(ctx context.Context, a *app, drivers []*driver.Driver, paths []string) error {
	m.Stored, m.Jobs, m.Wait = m.shaders.Stored, m.shaders.reading.Jobs, m.shaders.reading.Wait
	m.Notify, m.Warn, m.Progress = a.note, a.warn, a.progress
	allRead, err := m.ingest(ctx, a, paths)
	var summaries []measure.Summary
	if err == nil {
		summaries, err = measure.Run(ctx, a.database, drivers, m.Options)
	}
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("interrupted; what was measured is kept, and the same command will finish the job")
	case err != nil:
		return err
	case m.format == "json":
		return conclude(allRead, render.JSON(a.stdout, map[string][]measure.Summary{"gpus": summaries}))
	}
	return conclude(allRead, measure.WriteText(a.stdout, summaries))
}

// ingest stores the paths under the label that was given, and narrows the run to them.
func (m *measureCommand) ingest(ctx context.Context, a *app, paths []string) (allRead bool, err error) {
	if len(paths) == 0 {
		return true, m.shaders.refuseReadingFlags()
	}
	options, start := m.shaders.reading, time.Now()
	options.Label, options.Events = m.Build.V, a.events(m.shaders.verbose)
	summary, err := update.Run(ctx, a.database, paths, options)
	if err != nil {
		return false, err
	}
	m.Paths, m.Build = paths, maybe.Of(options.Label)
	return a.summarize(summary, start) == nil, nil
}
