package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/update"
)

type diffOptions struct {
	corpus  corpusFlags
	format  string
	gates   []diff.Gate
	verbose bool
}

func newDiff(a *app) *cobra.Command {
	var o diffOptions
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two builds, each a database, a directory or one file",
		Long: `Matches files by path, follows renamed ones, and shows what was added, removed and changed, the requirements
gained and lost, changes to bindings, layouts and interfaces, new hazards, and changes in cost and size.
Differences exit 0 unless --fail-on names them. An unreadable file exits 1.
--fail-on does not pass a new database that is stale.`,
		Example: `  spvdb diff release-1.db release-2.db
  spvdb diff blur-before.spv blur.spv
  spvdb diff old/ new/ --format markdown --fail-on new-requirement,new-hazard,growth=5%`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args) },
	}
	readingFlags(cmd, &o.corpus.reading)
	o.corpus.addStaleFlag(cmd)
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
	}}, "fail-on", "exit 1 on new-requirement, higher-limit, layout-change, new-hazard or growth=N%; repeatable")
	return cmd
}

// open also reports whether the path is one file of shaders: a module, or something that holds modules.
func (o *diffOptions) open(ctx context.Context, a *app, path string) (db corpus.Corpus, isFile bool, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return db, false, err
	}
	isFile = !info.IsDir()
	if isFile && isDatabase(path) {
		db, err = o.corpus.openStored(ctx, a, path)
		return db, false, err
	}
	o.corpus.reading.Events = update.Events{Progress: a.progress, Notice: a.note}
	db, summary, err := corpus.OfPaths(ctx, []string{path}, o.corpus.reading)
	if err == nil && isFile && summary.Files+summary.Unreadable == 0 {
		return db, false, errors.Join(fmt.Errorf("%s is no database, and holds no SPIR-V", path), db.Close())
	}
	return db, isFile, err
}

// isDatabase goes by the name too, so that a damaged database is reported as one.
func isDatabase(path string) bool {
	const magic = "SQLite format 3\x00"
	file, err := os.Open(path)
	if err != nil {
		return true
	}
	defer file.Close()
	start := make([]byte, len(magic))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == magic || filepath.Ext(path) == ".db"
}

func (o *diffOptions) run(ctx context.Context, a *app, paths []string) (err error) {
	var builds [2]corpus.Corpus
	var isFile [2]bool
	for i, path := range paths {
		builds[i], isFile[i], err = o.open(ctx, a, path)
		if err != nil {
			return err
		}
		defer builds[i].Close()
	}
	compare := diff.Compare
	if isFile[0] && isFile[1] {
		compare = diff.CompareFiles
	}
	d, err := compare(ctx, builds[0], builds[1])
	switch {
	case err != nil:
		return err
	case o.format == "json":
		err = render.JSON(a.stdout, d)
	case o.format == "markdown":
		err = d.WriteMarkdown(a.stdout, o.verbose)
	default:
		err = d.WriteText(a.stdout, o.verbose)
	}
	passed := len(d.Unreadable) == 0
	for _, gate := range o.gates {
		if reason := gate(d); reason != "" {
			a.say("FAILED: %s", reason)
			passed = false
		}
	}
	if passed && len(o.gates) > 0 {
		return cmp.Or(builds[1].RequireFresh(ctx), err) // the old side may well differ from the disk
	}
	builds[1].WarnIfStale(ctx, a.warn)
	return conclude(passed, err)
}
