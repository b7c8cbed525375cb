package tables

import rel "github.com/spvdb/spvdb/internal/db/relation"

// filesOfBuild counts a row once for all the builds that share it.
const filesOfBuild = `(WITH counted AS MATERIALIZED (SELECT label, sum(n) AS n
FROM (SELECT first_root, last_root, count(*) AS n FROM _file_rows GROUP BY 1, 2) CROSS JOIN _roots ON root_id BETWEEN first_root AND last_root
GROUP BY label) SELECT coalesce(sum(n), 0) FROM counted WHERE counted.label IS t.label)`

var builds = &rel.Relation{
	Name: "builds", Storage: rel.Builtin, Doc: "One row per build: what one label holds. The files with no label are a build too.",
	Example: "SELECT label, time, meta ->> 'commit' AS revision, files FROM builds ORDER BY ordinal",
	Columns: []rel.Column{
		{Name: "label", Type: rel.String, Doc: "As in `files`."},
		{Name: "ordinal", Type: rel.Integer, Doc: "Rises in the order of first ingest. Local to the database, and never reused."},
		{Name: "time", Type: rel.String, Doc: "Of its first ingest, as `2026-03-01T02:00:00Z`. NULL if a release that kept none stored it."},
		{Name: "meta", Type: rel.String, Doc: "A JSON object of what `ingest --meta` gave."},
		{Name: "files", Type: rel.Integer, SQL: filesOfBuild, Doc: "Its rows in `files`."},
	},
}
