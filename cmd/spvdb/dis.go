package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/spvparse"
)

func newDis(a *app) *cobra.Command {
	var options spvparse.DisassembleOptions
	cmd := &cobra.Command{
		Use:     "dis X",
		Short:   "Print one module as SPIR-V assembly",
		Long:    "Prints standard SPIR-V assembly, which spirv-as accepts. " + moduleHelp,
		Example: "  spvdb dis lighting.frag.spv\n  spvdb dis --raw-id 'game.apk!/assets/sky.spv'",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := a.findOne(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			m, err := spvparse.Parse(found.Data)
			if err != nil {
				return unreadable(found, err)
			}
			return m.Disassemble(a.stdout, options)
		},
	}
	cmd.Flags().BoolVar(&options.RawIDs, "raw-id", false, "write ids as numbers, not as names")
	return cmd
}
