package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/db/load"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/db/update"
)

// subject is the shaders that a check is about: the database, or else the paths that were given.
type subject struct {
	reading    update.Options
	use        load.Use
	allowStale bool
	verbose    bool

	db    *store.Reader
	fresh bool // the database has to match the files
}

func (s *subject) addFlags(cmd *cobra.Command) {
	readingFlags(cmd, &s.reading)
	s.addStaleFlag(cmd)
	cmd.Flags().BoolVarP(&s.verbose, "verbose", "v", false, "list everything, and the files that are skipped")
}

func (s *subject) addStaleFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&s.allowStale, "allow-stale", false, "use the database even if its files have changed since the ingest")
}

func (s *subject) open(ctx context.Context, a *app, paths []string) (err error) {
	if len(paths) == 0 {
		if o := s.reading; o.Include != nil || o.Exclude != nil || o.ScanAll != nil || o.Limits != (update.Limits{}) {
			return errors.New("--include, --exclude, --scan-all and the limits are for paths; for a database, give them to spvdb ingest")
		}
		s.db, err = a.open(ctx, a.database, false)
		s.fresh = !s.allowStale
		return err
	}
	s.reading.Events = a.events(s.verbose)
	s.reading.Events.Unreadable = nil // the command reports those
	s.db, _, err = corpus.OpenFor(ctx, paths, s.reading, s.use)
	return err
}
