package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/input/provenance"
)

// Guarded runs work on one snapshot. It refuses an unfinished ingest, and what [Corpus.RequireFresh] does.
func (c Corpus) Guarded(ctx context.Context, work func() error) error {
	if err := c.RequireComplete(); err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return c.RequireFresh(ctx) }) // mostly waits on the file system
	workErr := work()
	return cmp.Or(group.Wait(), workErr)
}

// RequireFresh refuses a corpus that has to match the disk, and does not.
func (c Corpus) RequireFresh(ctx context.Context) error {
	if !c.Fresh {
		err := c.CheckPipelinesKept() // whoever allows changed files has not asked for fewer checks
		if stale, is := errors.AsType[*ledger.StaleError](err); is {
			c.Notify(c.explain(stale).Error())
			return nil
		}
		return err
	}
	if err := c.refuseStale(c.CheckFresh(ctx)); err != nil {
		return err
	}
	return c.CheckFolders()
}

// RequireFreshFiles is [Corpus.RequireFresh] for a command that is about a few files.
// byLabel says that the user named their build, which may be an earlier one.
func (c Corpus) RequireFreshFiles(ctx context.Context, files []provenance.File, byLabel bool) error {
	if !c.Fresh {
		return nil
	}
	return c.refuseStale(c.CheckFiles(ctx, files, byLabel))
}

func (c Corpus) refuseStale(notices []string, err error) error {
	for _, notice := range notices {
		c.Notify(notice)
	}
	if stale, is := errors.AsType[*ledger.StaleError](err); is {
		return fmt.Errorf("%w, or pass --allow-stale", c.explain(stale))
	}
	return err
}

func (c Corpus) explain(stale *ledger.StaleError) error {
	return fmt.Errorf("%s is stale: %w; %s", c.Path(), stale, cmp.Or(stale.Remedy, "run spvdb ingest again"))
}

// WarnIfStale is for a question that must be quick, and is answered either way. It looks at a few files.
func (c Corpus) WarnIfStale(ctx context.Context, warn func(string)) {
	if !c.Fresh {
		return
	}
	// Whatever else goes wrong with the disk is no reason to withhold what is stored.
	if stale, is := errors.AsType[*ledger.StaleError](c.Glance(ctx)); is {
		warn(c.explain(stale).Error())
	}
}
