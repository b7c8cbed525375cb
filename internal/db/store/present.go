package store

import "github.com/spvdb/spvdb/internal/db/virtual"

// Present returns a cell as users see it.
var Present = virtual.Present
