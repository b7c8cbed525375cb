package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/listing"
	"github.com/spvdb/spvdb/internal/app/metric"
	"github.com/spvdb/spvdb/internal/base/render"
)

func newLs(a *app) *cobra.Command {
	var (
		request listing.Request
		format  string
		flags   corpusFlags
	)
	cmd := &cobra.Command{
		Use:   "ls [PATTERN...]",
		Short: "List the files, by path, stage, capability, binding or define",
		Long: `Lists the files of the database. A PATTERN is any part of a path, or a glob as in ingest.
A file must fit one of the patterns, one of the stages, and every other filter.`,
		Example: `  spvdb ls blur
  spvdb ls '*.frag.spv' --capability Float64
  spvdb ls --stage compute --sort executed_instructions --limit 10`,
		RunE: func(cmd *cobra.Command, patterns []string) error {
			request.Patterns = patterns
			return flags.read(cmd.Context(), a, func(db corpus.Corpus) error {
				db.WarnIfStale(cmd.Context(), a.warn)
				page, err := request.Read(cmd.Context(), db)
				if err != nil {
					return err
				}
				if count, err := request.Unjudged(db); err != nil {
					return err
				} else if count > 0 {
					a.warn("the filter leaves out " + render.Count(count, "unreadable file"))
				}
				return page.Write(render.New(format, a.stdout, a.width()), format == "table" || format == "markdown")
			})
		},
	}
	flags.addStoredFlags(cmd)
	formatFlag(cmd, &format, render.Formats...)
	stageFlag(cmd, &request.Stages)
	cmd.Flags().StringSliceVar(&request.Capabilities, "capability", nil, "only files that declare or imply this `capability`; repeatable")
	cmd.Flags().StringArrayVar(&request.Bindings, "binding", nil, "only files with this descriptor: `SET:BINDING`, its name, or a type; repeatable")
	cmd.Flags().StringArrayVar(&request.Defines, "define", nil, "only variants with this define, as `NAME[=VALUE]`; repeatable")
	cmd.Flags().StringVar(&request.Sort, "sort", "", "put first the greatest module_size, instruction_count or `metric`, such as samples")
	countFlag(cmd, &request.Limit, "limit", 0, "most files to list")
	orders := cobra.FixedCompletions(append(metric.Names(), listing.StoredOrders...), cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("sort", orders) // fails only for a flag that is not there
	return cmd
}

func stageFlag(cmd *cobra.Command, stages *[]string) {
	cmd.Flags().StringSliceVar(stages, "stage", nil, "only this `stage`, such as fragment or compute; repeatable")
}
