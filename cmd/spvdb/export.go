package main

import (
	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/export"
	"github.com/spvdb/spvdb/internal/base/render"
)

func newExport(a *app) *cobra.Command {
	options := export.Options{Progress: a.progress, Notify: a.note}
	var format, out string
	var flags corpusFlags
	cmd := &cobra.Command{
		Use:   "export --out DIR",
		Short: "Write each relation as Parquet, for DuckDB, Spark or Trino",
		Long: `Writes DIR/<relation>/*.parquet. module_id is the module's SHA-256, so exports from many machines
read as one dataset. The largest relations about code are written only if --relations names them,
or is "all".`,
		Example: "  spvdb export --format parquet --out lake\n  spvdb export --out lake --relations files,modules,capabilities",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := flags.openStored(cmd.Context(), a, a.database)
			if err != nil {
				return err
			}
			defer db.Close()
			db.WarnIfStale(cmd.Context(), a.warn)
			summary, err := export.Parquet(cmd.Context(), db.Reader, out, options)
			if err == nil {
				a.say("wrote %s of %s to %s", render.Count(summary.Rows, "row"), render.Count(summary.Relations, "relation"), out)
			}
			return err
		},
	}
	flags.addStoredFlags(cmd)
	formatFlag(cmd, &format, "parquet")
	cmd.Flags().StringSliceVar(&options.Relations, "relations", nil, "write only these `names`, or all")
	cmd.Flags().StringVarP(&out, "out", "o", "", "the `folder` to write into")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}
