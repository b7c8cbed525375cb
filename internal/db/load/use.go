// Package load writes a database: it creates, upgrades and rebuilds one, and adds modules' rows in bulk.
package load

import "github.com/spvdb/spvdb/internal/shader/analysis"

// Purpose is what a database is written for.
type Purpose int

// The purposes.
const (
	Lasting Purpose = iota
	// Temporary gives up durability, and makes roots relative to the working directory.
	Temporary
	// NeedsOnly is Temporary, and fills only files and what an audit reads of each module.
	NeedsOnly
)

// Inspector looks at each distinct module as it is read, on any core. What it returns, unless nil,
// is called with the module's id, in order and on one goroutine. Its error makes the module unreadable.
// The unit is released once it has returned.
type Inspector func(*analysis.Unit) (keep func(moduleID int64), err error)

// Use is what spvdb's own commands ask of an ingest.
type Use struct {
	Purpose Purpose
	Inspect Inspector // may be nil
}
