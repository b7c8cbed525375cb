package store

import (
	"context"

	"modernc.org/sqlite"
)

// checkpointer copies commits from the log into the database while the writer goes on, which
// spares the writer most of its waiting for the disk. The writer's own checkpoint, when the log
// has grown to logPages, then finds little to do and lets the log start again.
type checkpointer struct {
	wanted chan struct{}
	done   chan error
}

const logPages = 16384

func startCheckpointer(ctx context.Context, path string) (*checkpointer, error) {
	c, err := connect(ctx, path, "rw", 0, &sqlite.Driver{})
	if err != nil {
		return nil, err
	}
	k := &checkpointer{make(chan struct{}, 1), make(chan error)}
	go func() {
		for range k.wanted {
			_ = c.exec("PRAGMA wal_checkpoint(PASSIVE)") // what it leaves stays in the log, for the writer's own
		}
		k.done <- c.close()
	}()
	return k, nil
}

// poke and stop do nothing to a nil checkpointer.
func (k *checkpointer) poke() {
	if k != nil && len(k.wanted) == 0 {
		k.wanted <- struct{}{}
	}
}

func (k *checkpointer) stop() error {
	if k == nil {
		return nil
	}
	close(k.wanted)
	return <-k.done
}
