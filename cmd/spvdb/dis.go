package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/base/safetext"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/source"
	"github.com/spvdb/spvdb/spvparse"
)

func newDis(a *app) *cobra.Command {
	var (
		options    spvparse.DisassembleOptions
		withSource bool
		flags      corpusFlags
		gpu        gpuFlags
	)
	cmd := &cobra.Command{
		Use:   "dis X",
		Short: "Print one module as SPIR-V assembly",
		Long:  "Prints standard SPIR-V assembly, which spirv-as accepts. " + moduleHelp,
		Example: `  spvdb dis lighting.frag.spv
  spvdb dis --source lighting.frag.spv
  spvdb dis --gpu steam-deck lighting.frag.spv
  spvdb dis --raw-id 'game.apk!/assets/sky.spv'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := flags.findOne(cmd.Context(), a, args[0])
			if err != nil {
				return err
			}
			u, err := analysis.Open(found.Data)
			if err != nil {
				return unreadable(found, err)
			}
			if cmd.Flags().Changed("gpu") || cmd.Flags().Changed("driver") {
				return gpu.printCode(cmd.Context(), a, found.Path, u)
			}
			if !withSource {
				return u.Disassemble(a.stdout, options)
			}
			places, err := u.Source()
			if err != nil {
				return unreadable(found, err)
			}
			if !places.HasLines() {
				a.warn(found.Path + " has no line information; compile it with -g, or -Zi for DXC")
			}
			return u.DisassembleWithComments(a.stdout, options, sourceComments(places))
		},
	}
	flags.addStoredFlags(cmd)
	cmd.Flags().BoolVar(&options.RawIDs, "raw-id", false, "write ids as numbers, not as names")
	cmd.Flags().BoolVar(&withSource, "source", false, "put each source line, as a comment, before its instructions")
	gpu.addFlags(cmd, "print the machine code for")
	cmd.MarkFlagsMutuallyExclusive("gpu", "source")
	cmd.MarkFlagsMutuallyExclusive("gpu", "raw-id")
	return cmd
}

// sourceComments gives a comment wherever the line changes.
func sourceComments(places *source.Map) func(*spvparse.Instruction) string {
	var shown source.Place
	return func(in *spvparse.Instruction) string {
		place := places.At(in.Position()).WholeLine()
		if !place.Known() || place == shown {
			return ""
		}
		shown = place
		comment := safetext.Line(place.String())
		if text := places.Text(place); text.Known {
			comment += ": " + safetext.Block(strings.TrimSpace(text.V))
		}
		return comment
	}
}
