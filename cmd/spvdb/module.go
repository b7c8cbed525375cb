package main

import (
	"context"
	"os"

	"github.com/spvdb/spvdb/internal/app/locate"
	"github.com/spvdb/spvdb/internal/db/store"
	"github.com/spvdb/spvdb/internal/input/container"
)

const moduleHelp = `X is a path in the database, a file on disk, a prefix of the SHA-256, or the end of a path in the database.`

// find runs use with a finder. Files on disk need no database.
func (a *app) find(ctx context.Context, use func(locate.Finder) error) error {
	if _, err := os.Stat(a.database); err != nil {
		_, absent := a.open(ctx, a.database, false)
		return use(locate.Finder{NoDB: absent})
	}
	return a.read(ctx, func(db *store.Reader) error { return use(locate.Finder{DB: db, Notify: a.warn}) })
}

func (a *app) findOne(ctx context.Context, x string) (m locate.Module, err error) {
	err = a.find(ctx, func(f locate.Finder) error {
		m, err = f.Find(ctx, x)
		return err
	})
	return m, err
}

func unreadable(m locate.Module, err error) error {
	return &locate.UnreadableError{Path: m.Path, Err: container.Diagnose(m.Data, err)}
}
