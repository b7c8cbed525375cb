package activity

import (
	"github.com/spvdb/spvdb/internal/base/render"
	"github.com/spvdb/spvdb/internal/db/store"
)

// OfQuery returns the status of a query that starts now.
func OfQuery(db *store.Reader) func() string {
	before := db.Decodes()
	return func() string {
		decoded := db.Decodes() - before
		if decoded == 0 {
			return "running"
		}
		return "running, " + render.Count(int(decoded), "module") + " decoded"
	}
}
