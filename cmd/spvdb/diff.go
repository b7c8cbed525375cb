package main

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/ingest"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/store"
)

type diffOptions struct {
	reading ingest.Options
	format  string
	gates   []diff.Gate
	verbose bool
}

func newDiff(a *app) *cobra.Command {
	var o diffOptions
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two builds, each a database or a directory",
		Long: `Matches files by path, and shows what was added, removed and changed, the requirements gained and lost,
changes to bindings, layouts and interfaces, and instruction counts.
Differences exit 0 unless --fail-on names them. An unreadable file exits 1.`,
		Example: "  spvdb diff release-1.db release-2.db\n  spvdb diff old/ new/ --format markdown --fail-on new-requirement,growth=5%",
		Args:    cobra.ExactArgs(2),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args) },
	}
	readingFlags(cmd, &o.reading)
	formatFlag(cmd, &o.format, "text", "markdown", "json")
	cmd.Flags().BoolVarP(&o.verbose, "verbose", "v", false, "list every difference")
	cmd.Flags().Var(&parsed{"conditions", "", func(text string) error {
		for condition := range strings.SplitSeq(text, ",") {
			gate, err := diff.ParseGate(condition)
			if o.gates = append(o.gates, gate); err != nil {
				return err
			}
		}
		return nil
	}}, "fail-on", "exit 1 on new-requirement, layout-change or growth=N%; repeatable")
	return cmd
}

func (o *diffOptions) open(ctx context.Context, a *app, path string) (db *store.Reader, err error) {
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return a.open(ctx, path, false)
	}
	o.reading.Events = ingest.Events{Progress: a.progress, Notice: a.note}
	db, _, err = corpus.Open(ctx, []string{path}, o.reading)
	return db, err
}

func (o *diffOptions) run(ctx context.Context, a *app, paths []string) (err error) {
	var builds [2]*store.Reader
	for i, path := range paths {
		if builds[i], err = o.open(ctx, a, path); err != nil {
			return err
		}
		defer builds[i].Close()
	}
	d, err := diff.Compare(ctx, builds[0], builds[1])
	switch {
	case err != nil:
		return err
	case o.format == "json":
		err = render.JSON(a.stdout, d)
	case o.format == "markdown":
		err = d.Write(a.stdout, diff.Markdown, o.verbose)
	default:
		err = d.Write(a.stdout, diff.Text, o.verbose)
	}
	passed := len(d.Unreadable) == 0
	for _, gate := range o.gates {
		if reason := gate(d); reason != "" {
			a.say("FAILED: %s", reason)
			passed = false
		}
	}
	return conclude(passed, err)
}
