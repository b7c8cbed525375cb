package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/base/render"
)

// colourFlag adds --color. Its result gives the palette once the flags are read.
func colourFlag(cmd *cobra.Command, a *app) func() render.Palette {
	var when string
	choiceFlag(cmd, &when, "color", "when to colour; auto is on a terminal, unless NO_COLOR is set: ", "auto", "always", "never")
	return func() render.Palette {
		return when == "always" || render.Palette(when == "auto" && isTerminal(a.stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb")
	}
}
