package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/base/maybe"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/update"
)

// corpusFlags names the shaders that a command is about: the database, one build of it, or the paths that were given.
type corpusFlags struct {
	corpus.Stored
	reading update.Options // for paths
	verbose bool

	db corpus.Corpus // once it is open
}

// addFlags is for a command that takes paths.
func (c *corpusFlags) addFlags(cmd *cobra.Command) {
	readingFlags(cmd, &c.reading)
	c.addStoredFlags(cmd)
	cmd.Flags().BoolVarP(&c.verbose, "verbose", "v", false, "list everything, and the files that are skipped")
}

// addStoredFlags is for one that reads only the database.
func (c *corpusFlags) addStoredFlags(cmd *cobra.Command) {
	c.addStaleFlag(cmd)
	c.addLabelFlag(cmd, "read only the build with this `label`")
}

func (c *corpusFlags) addLabelFlag(cmd *cobra.Command, usage string) {
	cmd.Flags().Var(&parsed{"string", "", c.setLabel}, "label", usage+"; it may be @latest, @previous, or empty for the files that have none")
}

func (c *corpusFlags) addStaleFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.AllowStale, "allow-stale", false, "use the database even if its files have changed since the ingest")
}

func (c *corpusFlags) setLabel(label string) error {
	if c.Build.Known && c.Build.V != label {
		return fmt.Errorf("it takes one build, and %q was given already", c.Build.V)
	}
	c.Build = maybe.Of(label)
	return nil
}

func (c *corpusFlags) openStored(ctx context.Context, a *app, database string) (corpus.Corpus, error) {
	c.Notify = a.note
	return c.Open(ctx, database)
}

func (c *corpusFlags) refuseReadingFlags() error {
	if o := c.reading; o.Include != nil || o.Exclude != nil || o.ScanAll != nil || o.DefinesFrom != nil || o.Dictionaries != nil || o.Limits != (update.Limits{}) {
		return errors.New("--include, --exclude, --scan-all, --defines-from, --vcs-dictionary and the limits are for paths; for a database, give them to spvdb ingest")
	}
	return nil
}

// open opens the paths or, with none, the database.
func (c *corpusFlags) open(ctx context.Context, a *app, paths []string) (err error) {
	if len(paths) == 0 {
		if err := c.refuseReadingFlags(); err != nil {
			return err
		}
		c.db, err = c.openStored(ctx, a, a.database)
		return err
	}
	if c.Build.Known {
		return errors.New("--label picks a build of the database; leave it out to read paths")
	}
	c.reading.Events = a.events(c.verbose)
	c.reading.Events.Unreadable = nil // the command reports those
	read := func(stdin string) (err error) {
		c.reading.Stdin = stdin
		c.db, _, err = corpus.OfPaths(ctx, paths, c.reading)
		return err
	}
	if !slices.Contains(paths, stdinPath) {
		return read("")
	}
	if len(paths) > 1 {
		return errors.New("- reads standard input, and takes no other path beside it")
	}
	return a.withStdin(ctx, read)
}

// read runs use on one state of the database, with a warning if an ingest is unfinished in it.
func (c *corpusFlags) read(ctx context.Context, a *app, use func(corpus.Corpus) error) error {
	db, err := c.openStored(ctx, a, a.database)
	if err != nil {
		return err
	}
	defer db.Close()
	if complete, err := db.Snapshot(); err != nil {
		return err
	} else if !complete {
		a.warn(store.Unfinished)
	}
	return use(db)
}
