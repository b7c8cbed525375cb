package main

import (
	"context"
	"os"

	"github.com/spvdb/spvdb/internal/app/corpus"
	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/input/container"
)

const moduleHelp = `X is a file on disk, a path in the database, a prefix of the SHA-256, or the end of a path in the database.
- reads standard input.`

// find runs use with a finder. Files on disk need no database.
func (c *corpusFlags) find(ctx context.Context, a *app, use func(locate.Finder) error) error {
	stdin := func(use func(file string) error) error { return a.withStdin(ctx, use) }
	if _, err := os.Stat(a.database); err != nil && !c.Build.Known {
		_, absent := c.openStored(ctx, a, a.database)
		return use(locate.Finder{NoDB: absent, Stdin: stdin})
	}
	return c.read(ctx, a, func(db corpus.Corpus) error { return use(locate.Finder{DB: db, Notify: a.warn, Stdin: stdin}) })
}

func (c *corpusFlags) findOne(ctx context.Context, a *app, x string) (m locate.Module, err error) {
	err = c.find(ctx, a, func(f locate.Finder) error {
		m, err = f.Find(ctx, x)
		return err
	})
	return m, err
}

func unreadable(m locate.Module, err error) error {
	return &locate.UnreadableError{Path: m.Path, Err: container.Diagnose(m.Data, err)}
}
