package load

import "github.com/spvdb/spvdb/internal/db/figures"

// Figures returns what drivers made of the modules.
func (w *Writer) Figures() figures.Store { return figures.On(w.conn) }
