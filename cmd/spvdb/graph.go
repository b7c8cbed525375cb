package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/assembly"
	"github.com/spvdb/spvdb/internal/app/graph"
	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/shader/analysis"
)

type graphOptions struct {
	corpus           corpusFlags
	format, function string
	calls            bool
}

func newGraph(a *app) *cobra.Command {
	var o graphOptions
	cmd := &cobra.Command{
		Use:   "graph X",
		Short: "Draw one module's control flow or calls",
		Long:  "Draws the blocks of each function with their source lines, or the calls. SVG needs no other program. " + moduleHelp,
		Example: `  spvdb graph lighting.frag.spv > lighting.svg
  spvdb graph lighting.frag.spv --function shadow --format dot
  spvdb graph lighting.frag.spv --calls --format mermaid`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args[0]) },
	}
	o.corpus.addStoredFlags(cmd)
	formatFlag(cmd, &o.format, "svg", "dot", "mermaid")
	cmd.Flags().StringVar(&o.function, "function", "", "draw only the function with this `name` or id")
	cmd.Flags().BoolVar(&o.calls, "calls", false, "draw the functions and their calls")
	cmd.MarkFlagsMutuallyExclusive("function", "calls")
	return cmd
}

func (o *graphOptions) run(ctx context.Context, a *app, x string) error {
	found, err := o.corpus.findOne(ctx, a, x)
	if err != nil {
		return err
	}
	g, err := o.graph(found)
	switch {
	case err != nil:
		return err
	case len(g.Nodes) == 0:
		return errors.New(found.Path + " has no code to draw")
	case o.format == "dot":
		return g.DOT(a.stdout)
	case o.format == "mermaid":
		return g.Mermaid(a.stdout)
	}
	return g.SVG(a.stdout, nil)
}

func (o *graphOptions) graph(found locate.Module) (*graph.Graph, error) {
	u, err := analysis.Open(found.Data)
	if err != nil {
		return nil, unreadable(found, err)
	}
	memory, err := u.Memory()
	if err != nil {
		return nil, unreadable(found, err)
	}
	if o.calls {
		return graph.Calls(u)
	}
	functions := memory.Module.Functions
	if o.function != "" {
		if functions, err = assembly.FunctionsNamed(memory.Module, o.function); err != nil {
			return nil, err
		}
	}
	return graph.ControlFlow(u, functions...)
}
