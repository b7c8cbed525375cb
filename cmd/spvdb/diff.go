package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/auditreport"
	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/diff"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/db/update"
)

type diffOptions struct {
	corpus     corpusFlags
	format     string
	conditions []diff.Condition
	compare    diff.Options
	verbose    bool
	narrowed   bool // --label has applied to a database
}

func newDiff(a *app) *cobra.Command {
	var o diffOptions
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Compare two builds, each a database, @LABEL, a directory or one file",
		Long: `Matches files by path, follows renamed ones, and shows what was added, removed and changed, the requirements
gained and lost, changes to bindings, layouts, interfaces and precision, new hazards, and how each cost moved.
@LABEL, @latest and @previous are builds of the database. --label picks a build of each database that is named.
With --gpu twice, one build is enough, and by default it is the database.
Differences exit 0 unless --fail-on names them. An unreadable file exits 1.
--fail-on exits 2 if it can pair no files, or if the new build is a stale database.`,
		Example: `  spvdb diff @previous @latest
  spvdb diff release-1.db release-2.db
  spvdb diff --gpu steam-deck:22.3.6 --gpu steam-deck:24.0.5
  spvdb diff blur-before.spv blur.spv --code
  spvdb diff @latest out/ --format markdown --fail-on new-hazard,each:executed_instructions=10%`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch len(o.compare.GPUs) {
			case 0, 1:
				return cobra.ExactArgs(2)(cmd, args)
			case 2:
				return cobra.MaximumNArgs(2)(cmd, args)
			}
			return errors.New("give --gpu once, or twice to compare an old one with a new")
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), a, args) },
	}
	readingFlags(cmd, &o.corpus.reading)
	o.corpus.addStoredFlags(cmd)
	formatFlag(cmd, &o.format, "text", "markdown", "json", "sarif", auditreport.GitHub)
	cmd.Flags().BoolVarP(&o.verbose, "verbose", "v", false, "list every difference")
	cmd.Flags().BoolVar(&o.compare.Code, "code", false, "show the instructions that changed, under their source lines")
	cmd.Flags().BoolVar(&o.compare.Totals, "totals", false, "total the costs however many unchanged files that has to decode")
	cmd.Flags().StringArrayVar(&o.compare.GPUs, "gpu", nil, "take measured figures from this `chip[:driver]`; twice for the old and the new")
	cmd.Flags().Var(&parsed{"conditions", "", o.addConditions}, "fail-on", "exit 1 on "+diff.Conditions+"; repeatable")
	return cmd
}

func (o *diffOptions) addConditions(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		condition, err := diff.ParseCondition(text)
		if err != nil {
			return err
		}
		o.conditions = append(o.conditions, condition)
	}
	return nil
}

// open also reports whether the path is one file of shaders: a module, or something that holds modules.
func (o *diffOptions) open(ctx context.Context, a *app, path string) (db corpus.Corpus, isFile bool, err error) {
	info, err := os.Stat(path)
	if err != nil && strings.HasPrefix(path, "@") {
		flags := o.corpus
		flags.Build = maybe.Of(labelOf(path))
		db, err = flags.openStored(ctx, a, a.database)
		return db, false, err
	}
	if err != nil {
		return db, false, err
	}
	isFile = !info.IsDir()
	if isFile && isDatabase(path) {
		o.narrowed = true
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

// labelOf turns @LABEL into what --label takes.
func labelOf(argument string) string {
	if argument == ledger.Latest || argument == ledger.Previous {
		return argument
	}
	return strings.TrimPrefix(argument, "@")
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
	if o.compare.Code && o.writesFindings() {
		return errors.New("--code is for text, markdown and json")
	}
	switch len(paths) {
	case 0:
		paths = []string{a.database, a.database}
	case 1:
		paths = []string{paths[0], paths[0]}
	}
	var builds [2]corpus.Corpus
	var isFile [2]bool
	for i, path := range paths {
		builds[i], isFile[i], err = o.open(ctx, a, path)
		if err != nil {
			return err
		}
		defer builds[i].Close()
	}
	if o.corpus.Build.Known && !o.narrowed {
		return errors.New("--label picks a build of a database that is named as OLD or NEW, and neither is one")
	}
	o.compare.AnyName, o.compare.Summary = isFile[0] && isFile[1], !o.writesFindings()
	d, err := diff.Compare(ctx, builds[0], builds[1], o.compare)
	if err != nil {
		return err
	}
	if err := o.judge(ctx, a, d, builds[1]); err != nil {
		return err
	}
	err = o.write(a, d)
	if d.Gate != nil {
		for _, failure := range d.Gate.Failures {
			a.say("FAILED: %s", failure)
		}
	}
	return conclude(d.Passed(), err)
}

// judge comes before any output, so that none says that a gate passed when it could not be trusted.
func (o *diffOptions) judge(ctx context.Context, a *app, d *diff.Diff, current corpus.Corpus) error {
	if err := d.Judge(o.conditions); err != nil {
		return err
	}
	if d.Gate != nil && d.Passed() {
		return current.RequireFresh(ctx) // the old side may well differ from the disk
	}
	if d.Doubt != "" {
		a.warn(d.Doubt)
	}
	current.WarnIfStale(ctx, a.warn)
	return nil
}

func (o *diffOptions) writesFindings() bool {
	return o.format == "sarif" || o.format == auditreport.GitHub
}

func (o *diffOptions) write(a *app, d *diff.Diff) error {
	options := auditreport.Options{Format: o.format, Version: programVersion(), Warn: a.warn, Verdict: d.Headline()}
	switch o.format {
	case "json":
		return render.JSON(a.stdout, d)
	case "markdown":
		return d.WriteMarkdown(a.stdout, o.verbose)
	case "sarif":
		return auditreport.Write(a.stdout, d.Findings(), options)
	case auditreport.GitHub:
		return auditreport.Write(a.stdout.raw, d.Findings(), options)
	}
	return d.WriteText(a.stdout, o.verbose)
}
