package load

import (
	"context"
	"errors"
	"fmt"

	"github.com/spvdb/spvdb/internal/db/catalog"
	"github.com/spvdb/spvdb/internal/db/content"
	"github.com/spvdb/spvdb/internal/db/ledger"
	"github.com/spvdb/spvdb/internal/input/scan"
)

// rebuild migrates the base tables and derives every row again from the stored bytes, in one
// transaction. Module ids stay, and so does everything that the user made.
func (w *Writer) rebuild(ctx context.Context, c *catalog.Catalog, before catalog.State, lean bool) error {
	if err := w.begin(); err != nil {
		return err
	}
	if err := catalog.Migrate(w.conn, before); err != nil {
		return err
	}
	copies, err := c.Copies(w.conn)
	if err != nil {
		return err
	}
	attached, err := catalog.DropDerived(w.conn)
	if err != nil {
		return err
	}
	if w.layout, err = c.CreateDerived(w.conn, lean, w.options.Notify); err != nil {
		return err
	}
	if err := c.SetCopies(w.conn, copies); err != nil {
		return err
	}
	if err := w.deriveAll(ctx); err != nil {
		return err
	}
	if err := w.refresh(ctx); err != nil {
		return err
	}
	if err := w.createScattered(); err != nil {
		return err
	}
	if err := catalog.Reattach(w.conn, attached); err != nil {
		return err
	}
	if err := w.conn.Exec("COMMIT"); err != nil {
		return err
	}
	if lean && !before.Lean {
		return w.conn.Exec("VACUUM")
	}
	return nil
}

// refresh brings the relations that span modules, and the copies of decoded ones, in step.
func (w *Writer) refresh(ctx context.Context) error {
	for _, r := range w.layout.Relations {
		if r.Refresh == nil {
			continue
		}
		if err := r.Refresh(ctx, w.conn, w.options.Jobs); err != nil {
			return err
		}
	}
	return w.refreshCopies(ctx)
}

func (w *Writer) deriveAll(ctx context.Context) error {
	if err := w.prepareInserters(); err != nil {
		return err
	}
	derivation := scan.Scan[int64, *Prepared]{Jobs: w.options.Jobs, Work: w.derive, Release: true}
	for module, err := range derivation.All(ctx, content.NewShelf(w.conn.Values, content.Table).All()) {
		if err != nil {
			return err
		}
		if err := w.addDerived(module); err != nil {
			return err
		}
	}
	return w.inserters.Flush()
}

func (w *Writer) addDerived(module scan.Result[int64, *Prepared]) error {
	if module.Err == nil {
		return w.addRows(module.Key, module.Value)
	}
	if _, damaged := errors.AsType[*content.DamagedError](module.Err); damaged {
		return fmt.Errorf("%s: %w", w.conn.Path, module.Err)
	}
	// Newer tables can show that words which older ones kept raw are malformed, and a newer analysis
	// can fail. Neither may keep the database shut. The bytes stay, so that nothing is lost.
	w.options.Notify(fmt.Sprintf("the files of module %d are now unreadable: %v", module.Key, module.Err))
	return ledger.Demote(w.conn, module.Key, module.Err)
}
