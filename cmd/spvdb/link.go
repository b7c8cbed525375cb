package main

import (
	"context"
	"os"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/input/provenance"
	"github.com/spvdb/spvdb/internal/policy"
	"github.com/spvdb/spvdb/internal/shader/finding"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/verdict"
)

type linkOptions struct {
	gate
	limits reflect.Limits
}

func newLink(a *app) *cobra.Command {
	o := linkOptions{limits: reflect.DefaultLimits}
	cmd := &cobra.Command{
		Use:   "link X...",
		Short: "Check modules as one pipeline, and print the layout that they need together",
		Long: `Checks that these stages fit each other, and any targets, and prints their merged descriptor sets and
push constant ranges. Every entry point of a module is a stage, unless X#ENTRY picks one.
` + moduleHelp,
		Example: `  spvdb link sky.vert.spv sky.frag.spv
  spvdb link all.spv#vsMain all.spv#psMain --format json
  spvdb link blur.comp.spv --spec 0=64 --profile android-2022`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.output.Command = cmd.CommandPath()
			return o.link(cmd.Context(), a, args)
		},
	}
	o.Spec = specFlag(cmd)
	o.addFlags(cmd)
	o.addBaselineFlag(cmd)
	o.corpus.addStoredFlags(cmd)
	o.addVerdictFlags(cmd)
	typeLimitFlags(cmd, &o.limits.TypeDepth, &o.limits.Members)
	return cmd
}

func (o *linkOptions) link(ctx context.Context, a *app, args []string) error {
	o.Families = finding.DeviceRules | finding.PipelineRules
	c, err := o.prepare(a)
	if err != nil {
		return err
	}
	modules := make([]verdict.Linked, len(args))
	err = o.corpus.find(ctx, a, func(finder locate.Finder) (err error) {
		for i := 0; i < len(args) && err == nil; i++ {
			modules[i], err = o.open(ctx, finder, args[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	result, pipeline, err := c.Link(modules, o.Spec, c.Baseline)
	if err != nil {
		return err
	}
	o.output.Linked = pipeline
	o.corpus.verbose = true
	return o.conclude(a, result)
}

func (o *linkOptions) open(ctx context.Context, finder locate.Finder, arg string) (verdict.Linked, error) {
	x, entry := policy.SplitEntry(arg)
	if _, err := os.Stat(arg); err == nil {
		x, entry = arg, ""
	}
	found, err := finder.Find(ctx, x)
	if err != nil {
		return verdict.Linked{}, err
	}
	u, err := specialized(found, o.limits, nil) // the pipeline specializes it
	folder, _ := path.Split(verdict.OnDisk(found.Path))
	file := provenance.File{Root: path.Clean(folder), Path: strings.TrimPrefix(found.Path, folder)}
	return verdict.Linked{File: file, Entry: entry, Unit: u}, err
}
