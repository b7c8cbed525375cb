// Package figures keeps what drivers' compilers made of entry points, and defines the relations that show it.
package figures

import (
	"slices"

	rel "github.com/spvdb/spvdb/internal/db/relation"
)

var (
	gpu     = rel.Column{Name: "gpu", Type: rel.Name, Doc: "The chip as RADV names it, such as `vangogh` for the Steam Deck, or `local`."}
	version = rel.Column{Name: "driver", Type: rel.String, Doc: "The driver and its version. A second build of one version has a number after it."}
)

// subject leads each relation.
var subject = []rel.Column{
	rel.ModuleID,
	{Name: "entry_id", Type: rel.Integer, Doc: "As in `entry_points`; NULL when a pipeline names one that the module lacks."},
	{Name: "pipeline_id", Type: rel.Integer, Doc: "As in `pipelines`; negative for one that a policy declares, and NULL for a stage that is measured alone."},
	gpu,
	version,
}

var pipeline = rel.Column{Name: "pipeline", Type: rel.String, SQL: "t.name", Doc: "The pipeline's name."}

// GPUs is the relation gpus.
var GPUs = &rel.Relation{
	Name: "gpus", Storage: rel.Builtin, Measured: true,
	Doc:     "One row per chip and driver that `spvdb measure` has compiled for.",
	Example: "SELECT gpu, driver FROM gpus WHERE latest",
	Columns: []rel.Column{gpu, version, {Name: "latest", Type: rel.Boolean, Doc: "The last `measure` for this chip used this driver."}},
}

// Costs is the relation gpu_costs. Its refresh serves the others too.
var Costs = &rel.Relation{
	Name: "gpu_costs", Storage: rel.Builtin, Measured: true, From: "(SELECT * FROM _gpu_rows WHERE reason IS NULL)", Refresh: dropOrphans,
	Doc:     "One row per entry point that a driver compiled, alone or in each of its pipelines. A figure that the driver does not give is NULL.",
	Example: "SELECT path, gpu, registers, occupancy FROM files JOIN gpu_costs USING (module_id) ORDER BY registers DESC LIMIT 5",
	Columns: slices.Concat(subject, commonColumns(), []rel.Column{
		{Name: "stages", Type: rel.Name, Doc: "The stages that the figures are of, joined by `|`: several where the driver merges them."},
		pipeline,
	}),
}

// Stats is the relation gpu_stats.
var Stats = &rel.Relation{
	Name: "gpu_stats", Storage: rel.Builtin, Measured: true, From: "(SELECT * FROM _gpu_rows, json_each(statistics))",
	Doc:     "One row per statistic that the driver gave for a row of `gpu_costs`.",
	Example: "SELECT path, name, value FROM files JOIN gpu_stats USING (module_id) WHERE name LIKE '%VGPRs' LIMIT 5",
	Columns: slices.Concat(subject, []rel.Column{
		{Name: "name", Type: rel.Name, SQL: "t.key COLLATE NOCASE", Doc: "The driver's own name for it."},
		{Name: "value", Type: rel.Mixed, Doc: "A number; 0 or 1 for a Boolean."},
	}),
}

// Failures is the relation gpu_failures.
var Failures = &rel.Relation{
	Name: "gpu_failures", Storage: rel.Builtin, Measured: true, From: "(SELECT * FROM _gpu_rows WHERE reason NOT NULL)",
	Doc:     "One row per entry point that `spvdb measure` got no figures for, alone or in one of its pipelines.",
	Example: "SELECT gpu, reason, count(*) AS entry_points FROM gpu_failures GROUP BY gpu, reason",
	Columns: slices.Concat(subject, []rel.Column{
		{Name: "reason", Type: rel.String, Doc: "`not supported`, `incomplete`, `refused`, `crashed`, `timed out`, `out of memory` or `killed`; then a colon, and more."},
		pipeline,
	}),
}

// InBuild returns the condition that a row t is of a pipeline in the build that has this label, or of none.
// A declared pipeline is in each build that has all its modules.
func InBuild(label string) string {
	return `CASE WHEN t.pipeline_id IS NULL THEN true
		WHEN t.pipeline_id > 0 THEN EXISTS (SELECT 1 FROM main._pipelines held WHERE held.pipeline_id = t.pipeline_id AND held.label IS ` + label + `)
		ELSE NOT EXISTS (SELECT 1 FROM main._gpu_results part WHERE part.pipeline = t.pipeline_id AND NOT EXISTS (
			SELECT 1 FROM main._files held WHERE held.module_id = part.module_id AND held.label IS ` + label + `)) END`
}

// CountUnmeasured counts the entry points that no chip's latest driver has been given.
const CountUnmeasured = `SELECT count(*) FROM entry_points e WHERE NOT EXISTS (
	SELECT 1 FROM main._gpu_results r JOIN main._gpus USING (gpu_id) WHERE r.module_id = e.module_id AND r.entry_id = e.entry_id AND latest)`
