package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/serve"
	"github.com/spvdb/spvdb/internal/app/web"
	"github.com/spvdb/spvdb/internal/db/store"
)

const defaultPort = 7230 // as in SPIR-V's magic number

type serveOptions struct {
	pageFlags
	corpus corpusFlags
	port   int
	limits store.Limits
}

func newServe(a *app) *cobra.Command {
	o := serveOptions{limits: store.Limits{Rows: 10_000}}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Explore the database in a browser",
		Long: `Serves pages about the database until it is interrupted: shaders with their source, problems, builds and SQL.
The address is the first line of output. It is read-only, listens on 127.0.0.1 only, and shows each new ingest.
It takes the targets, policy and baseline that audit does.`,
		Example: `  spvdb serve
  spvdb serve --profile android-2022 --label @latest --port 0`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return o.run(cmd.Context(), a, cmd.Flags().Changed("port"))
		},
	}
	o.addFlags(cmd)
	o.corpus.addStaleFlag(cmd)
	o.corpus.addLabelFlag(cmd, "start at the build with this `label`")
	cmd.Flags().IntVar(&o.port, "port", defaultPort, "the port of 127.0.0.1 to listen on; 0 is any that is free")
	// Half of what an ingest waits for a reader.
	cmd.Flags().DurationVar(&o.limits.Time, "timeout", 5*time.Second, "how long a query on the SQL page may take")
	countFlag(cmd, &o.limits.Rows, "max-rows", o.limits.Rows, "most rows from a query on the SQL page")
	return cmd
}

func (o *serveOptions) run(ctx context.Context, a *app, isPortGiven bool) error {
	if o.limits.Time <= 0 {
		return fmt.Errorf("--timeout: %w", errNotPositive)
	}
	c, _, err := o.prepare(a)
	if err != nil {
		return err
	}
	// A database that is missing is refused now, and one that is old is upgraded.
	if err := o.corpus.read(ctx, a, func(corpus.Corpus) error { return nil }); err != nil {
		return err
	}
	listener, err := serve.Listen(ctx, o.port)
	if errors.Is(err, syscall.EADDRINUSE) && !isPortGiven {
		listener, err = serve.Listen(ctx, 0)
	}
	if err != nil {
		return err
	}
	server := serve.New(ctx, serve.Options{
		Database:   a.database,
		AllowStale: o.corpus.AllowStale,
		Request: func() (web.Request, error) {
			flags := o.pageFlags // requests run side by side
			_, request, err := flags.prepare(&app{stderr: a.stderr})
			return request, err
		},
		Watched: []string{cmp.Or(o.policyPath, defaultPolicy), cmp.Or(o.Baseline, c.Policy().BaselinePath()), o.weights},
		Limits:  o.limits,
		Version: programVersion(),
	})
	fmt.Fprintf(a.stdout, "http://%s%s\n", listener.Addr(), serve.Home(o.corpus.Build))
	return server.Serve(listener)
}
