// Package store keeps the two types that deprecated parts of the public API name, at the import
// path that release 1 gave them. Nothing else belongs here: the database is under internal/db.
package store

import "github.com/spvdb/spvdb/internal/db/catalog"

// Purpose is the type of ingest.Options.Purpose, and has the values of load.Purpose.
type Purpose int

// Catalog is what schema.Catalog returns.
type Catalog catalog.Catalog
