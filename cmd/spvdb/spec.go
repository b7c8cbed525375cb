package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/shader/analysis"
	"github.com/spvdb/spvdb/internal/shader/reflect"
	"github.com/spvdb/spvdb/internal/shader/specialize"
)

// specFlag adds --spec. The command applies the settings to each module, and then asks for the unmatched ones.
func specFlag(cmd *cobra.Command) *specialize.Settings {
	settings := &specialize.Settings{}
	usage := "give a specialization constant a value, by its id or name; repeatable"
	cmd.Flags().Var(&parsed{"ID=VALUE", "", settings.Add}, "spec", usage)
	return settings
}

// specialized opens a module that was found, with the settings that apply to it.
func specialized(found locate.Module, limits reflect.Limits, settings *specialize.Settings) (*analysis.Unit, error) {
	u, err := analysis.Accept(found.Data, limits)
	if err != nil {
		return nil, unreadable(found, err)
	}
	u, err = settings.Apply(u)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", found.Path, err)
	}
	return u, nil
}
