package main

import (
	"strings"

	"github.com/spvdb/spvdb/internal/base/setting"
)

// inFlags puts the command line's own terms into a message from the library.
var inFlags = strings.NewReplacer(
	setting.ModuleSize, "--max-module-size",
	setting.ExpandedSize, "--max-expanded-size",
	setting.Nesting, "--max-nesting",
	setting.TypeDepth, "--max-type-depth",
	setting.Members, "--max-members",
	setting.Database, "--db",
	setting.Writable, "--write",
	setting.Rebuild, "--rebuild",
	setting.Exclude, "--exclude",
	setting.AllowStale, "--allow-stale",
	setting.WriteBaseline, "--write-baseline",
	"no such table: findings", "no such table: findings (it needs --profile, --policy or --lint)",
	"pass "+setting.Argument, "pass -p",
).Replace
