package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/assembly"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

type disOptions struct {
	corpus  corpusFlags
	gpu     gpuFlags
	listing assembly.Options
	palette func() render.Palette
}

func newDis(a *app) *cobra.Command {
	o := disOptions{listing: assembly.Options{Context: 10}}
	cmd := &cobra.Command{
		Use:   "dis X",
		Short: "Print one module as SPIR-V assembly",
		Long:  "Prints standard SPIR-V assembly, which spirv-as accepts, or a part of it. " + moduleHelp,
		Example: `  spvdb dis --source lighting.frag.spv
  spvdb dis lighting.frag.spv --at 212
  spvdb dis --gpu steam-deck lighting.frag.spv
  spvdb dis --raw-id 'game.apk!/assets/sky.spv' --function main`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, a, args[0]) },
	}
	o.corpus.addStoredFlags(cmd)
	o.gpu.addFlags(cmd, "print the machine code for")
	o.palette = colourFlag(cmd, a)
	flags := cmd.Flags()
	flags.BoolVar(&o.listing.RawIDs, "raw-id", false, "write ids as numbers, not as names")
	flags.BoolVar(&o.listing.Source, "source", false, "put each source line, as a comment, before its instructions")
	flags.BoolVar(&o.listing.Positions, "positions", false, "put each instruction's position after it, as a comment")
	flags.StringVar(&o.listing.Function, "function", "", "print only the function with this `name` or id")
	flags.Var(&parsed{"position", "", func(text string) error {
		position, err := strconv.Atoi(text)
		o.listing.At = maybe.Number(position)
		return err
	}}, "at", "print what is around this instruction, with positions and source lines")
	flags.Var(&parsed{"n", strconv.Itoa(o.listing.Context), func(text string) error {
		count, err := strconv.ParseUint(text, 10, 31)
		o.listing.Context = int(count)
		return err
	}}, "context", "instructions on each side of --at")
	for _, ofAssembly := range []string{"raw-id", "source", "positions", "function", "at"} {
		cmd.MarkFlagsMutuallyExclusive("gpu", ofAssembly)
		cmd.MarkFlagsMutuallyExclusive("driver", ofAssembly)
	}
	return cmd
}

func (o *disOptions) run(cmd *cobra.Command, a *app, x string) error {
	found, err := o.corpus.findOne(cmd.Context(), a, x)
	if err != nil {
		return err
	}
	u, err := analysis.Open(found.Data)
	if err != nil {
		return unreadable(found, err)
	}
	if cmd.Flags().Changed("gpu") || cmd.Flags().Changed("driver") {
		return o.gpu.printCode(cmd.Context(), a, found.Path, u)
	}
	if o.listing.Source {
		places, err := u.Source()
		if err != nil {
			return unreadable(found, err)
		}
		if !places.HasLines() {
			a.warn(found.Path + " has no line information; compile it with -g, or -Zi for DXC")
		}
	}
	if o.listing.At.Known {
		o.listing.Source, o.listing.Positions = true, true
	}
	o.listing.Palette = o.palette()
	if err := assembly.Write(a.stdout, u, o.listing); err != nil {
		return fmt.Errorf("%s: %w", found.Path, err)
	}
	return nil
}
