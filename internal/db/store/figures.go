package store

import "github.com/spvdb/spvdb/internal/db/figures"

// Figures returns what drivers made of the modules of every build.
func (r *Reader) Figures() figures.Store { return figures.On(r.conn) }
