package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/update"
)

func newIngest(a *app) *cobra.Command {
	var options update.Options
	var verbose bool
	cmd := &cobra.Command{
		Use:   "ingest PATH...",
		Short: "Bring the database in step with directories or files",
		Long: `Adds what is new under each path, replaces what changed and drops what was deleted.
Modules are recognised by content: in plain files, source arrays, archives, executables, captures,
Fossilize caches and engines' files.
--include, --exclude, --scan-all and --defines-from are remembered for each path; an
empty value clears one. With --rebuild, --lean or --store, no path is needed.`,
		Example: `  spvdb ingest build/shaders
  spvdb ingest --label v2 --meta commit=9f3c2e1 --exclude 'third_party' game.apk
  spvdb ingest --lean`,
		Args: func(cmd *cobra.Command, paths []string) error {
			if options.Rebuild || options.Lean != nil || options.Store != nil {
				return nil
			}
			return cobra.MinimumNArgs(1)(cmd, paths)
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			options.Events = a.events(verbose)
			start := time.Now()
			summary, err := update.Run(cmd.Context(), a.database, paths, options)
			if errors.Is(err, context.Canceled) {
				return errors.New("interrupted; what was stored is kept, and the same command will finish the job")
			} else if err != nil {
				return err
			}
			return a.summarize(summary, start)
		},
	}
	readingFlags(cmd, &options)
	waitFlag(cmd, &options)
	switchFlag(cmd, &options.Lean, "lean", "store no per-instruction or per-id rows, and decode them on demand; converts an existing database")
	cmd.Flags().StringSliceVar(&options.Store, "store", nil,
		"keep these decoded `relations` stored for other SQLite clients, such as costs,hazards,loops; remembered, and '' clears it")
	buildFlags(cmd, &options)
	cmd.Flags().BoolVar(&options.Rehash, "rehash", false, "read every file, trusting no timestamps")
	cmd.Flags().BoolVar(&options.Rebuild, "rebuild", false, "derive every row again from the stored modules")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "list the files that are skipped")
	return cmd
}

// buildFlags adds the flags that say which build is being written.
func buildFlags(cmd *cobra.Command, o *update.Options) {
	cmd.Flags().StringVar(&o.Label, "label", "", "the build that these files are of")
	cmd.Flags().Var(&parsed{"string", "", func(pair string) error {
		key, value, hasValue := strings.Cut(pair, "=")
		if key == "" || !hasValue {
			return errors.New("write it as key=value")
		}
		if o.Meta == nil {
			o.Meta = map[string]string{}
		}
		if earlier, given := o.Meta[key]; given && earlier != value {
			return fmt.Errorf("%s=%s was given already", key, earlier)
		}
		o.Meta[key] = value
		return nil
	}}, "meta", "a fact about the build, such as its commit, as `key=value`; repeatable")
}

func (a *app) events(verbose bool) update.Events {
	events := update.Events{Progress: a.progress, Notice: a.note, Unreadable: func(path, cause string) { a.say("error: %s: %s", path, cause) }}
	if verbose {
		events.Skipped = func(path, reason string) { a.say("skipped: %s: %s", path, reason) }
	}
	return events
}

func (a *app) summarize(s update.Summary, start time.Time) error {
	a.say("%s, %s: %d added, %d changed, %d removed, %d unchanged, %d unreadable, %d skipped (%s)",
		render.Count(s.Files, "file"), render.Count(s.Modules, "distinct module"),
		s.Added, s.Changed, s.Removed, s.Unchanged, s.Unreadable, s.Skipped, fmt.Sprintf("%.1f s", time.Since(start).Seconds()))
	return a.warnOf(s)
}

// warnOf says what was stored and not understood. An unreadable file is a finding.
func (a *app) warnOf(s update.Summary) error {
	if s.Unknown > 0 {
		a.warn(render.Count(s.Unknown, "module") + " with an unknown opcode, enum value or instruction set, newer than spvdb's tables; the raw words are kept (modules.has_unknown)")
	}
	if s.Unreflected > 0 {
		a.warn(render.Count(s.Unreflected, "module") + " could not be fully reflected (spvdb query @damaged)")
	}
	if s.Unreadable > 0 {
		return errFindings
	}
	return nil
}
