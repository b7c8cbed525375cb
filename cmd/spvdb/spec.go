package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/shader/specialize"
)

// specFlag adds --spec. The command applies the settings to each module, and then asks for the unmatched ones.
func specFlag(cmd *cobra.Command) *specialize.Settings {
	settings := &specialize.Settings{}
	usage := "give a specialization constant a value, by its id or name; repeatable"
	cmd.Flags().Var(&parsed{"ID=VALUE", "", settings.Add}, "spec", usage)
	return settings
}
