package main

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/activity"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/base/sqltext"
	"github.com/spvdb/spvdb/internal/base/textfile"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/queries"
)

type queryOptions struct {
	file, format string
	pairs        []string
	write        bool
	findings     findingsOptions
	with         withFlags
}

func newQuery(a *app) *cobra.Command {
	var o queryOptions
	cmd := &cobra.Command{
		Use:   "query SQL | @NAME [KEY=VALUE...] | - | -f FILE",
		Short: "Run SQL, or a query from the library",
		Long: `Runs SQLite SQL over the whole corpus and streams the rows. spvdb schema describes the relations,
and spvdb queries lists the library. A table is cut to fit a terminal; piped output never is.`,
		Example: `  spvdb query "SELECT path FROM files JOIN capabilities USING (module_id) WHERE capability = 'Float64'"
  spvdb query @push-constants -p over=64 --format csv
  spvdb query --profile android-2022 "SELECT remedy, count(DISTINCT cause) FROM findings GROUP BY 1"
  spvdb query -f question.sql -p stage=Fragment`,
		Args: func(_ *cobra.Command, args []string) error {
			// A library query takes its parameters as spvdb queries lists them, too.
			if len(args) > 1 && strings.HasPrefix(args[0], "@") {
				args, o.pairs = args[:1], append(o.pairs, args[1:]...)
			}
			if len(args) > 1 || (len(args) == 1) == (o.file != "") {
				return errors.New("give one query: SQL in quotes, @NAME, - for standard input, or -f FILE")
			}
			return nil
		},
		ValidArgsFunction: completeQueries("@"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.run(cmd.Context(), a, strings.Join(args[:min(len(args), 1)], ""))
		},
	}
	formatFlag(cmd, &o.format, render.Formats...)
	cmd.Flags().StringVarP(&o.file, "file", "f", "", "read the SQL from a `file`")
	cmd.Flags().StringArrayVarP(&o.pairs, "param", "p", nil, "give :key a value, as `key=value`; repeatable")
	cmd.Flags().BoolVar(&o.write, "write", false, "let the SQL change the database")
	o.findings.addFlags(cmd)
	o.with.addFlags(cmd)
	return cmd
}

func (o *queryOptions) load(a *app, arg string) (queries.Query, error) {
	var text []byte
	var err error
	switch {
	case arg == "-" || o.file == "-":
		text, err = io.ReadAll(textfile.NewReader(a.stdin))
	case o.file != "":
		text, err = textfile.Read(o.file)
	case strings.HasPrefix(arg, "@"):
		return queries.Named(arg)
	default:
		text = []byte(arg)
	}
	return queries.Parse("", string(text)), err
}

func (o *queryOptions) run(ctx context.Context, a *app, arg string) error {
	q, err := o.load(a, arg)
	if err != nil {
		return err
	}
	arguments, err := queries.ParseArguments(o.pairs)
	if err != nil {
		return err
	}
	for _, warning := range q.Warnings(arguments) {
		a.warn(warning)
	}
	supply, err := o.findings.audit(ctx, a)
	if err != nil {
		return err
	}
	out := a.activity()
	defer out.Stop()
	answer := func(db corpus.Corpus) error {
		db.WarnIfStale(ctx, a.warn)
		if err := supply(db); err != nil {
			return err
		}
		if err := o.with.supply(a, db); err != nil {
			return err
		}
		if sqltext.Mentions(q.SQL, "stage_groups") {
			o.findings.declareStages(a, db)
		}
		out.Start(activity.OfQuery(db.Reader))
		if err := q.Run(ctx, db, arguments, render.New(o.format, out, a.width())); err != nil {
			return err
		}
		out.Stop()
		caveat, err := q.Caveat(ctx, db)
		if caveat != "" {
			a.warn(caveat)
		}
		return err
	}
	if o.write {
		return o.findings.corpus.write(ctx, a, answer)
	}
	if o.with.files == nil { // else its rows are looked for in hashes
		o.findings.corpus.OnlyFor = q.SQL
	}
	// A write to a full pipe cannot be interrupted, and a reader has nothing to clean up.
	done := make(chan error, 1)
	go func() { done <- o.findings.corpus.read(ctx, a, answer) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *corpusFlags) write(ctx context.Context, a *app, use func(corpus.Corpus) error) error {
	c.Writable = true
	db, err := c.openStored(ctx, a, a.database)
	if err != nil {
		return err
	}
	defer db.Close()
	if complete, err := db.Complete(); err == nil && !complete {
		a.warn(store.Unfinished)
	}
	if err := use(db); err != nil {
		return err
	}
	return db.RequireCommitted()
}
