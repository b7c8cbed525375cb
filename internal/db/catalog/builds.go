package catalog

// builds gives each label its place in a history. Older labels are put in the order in which they were stored.
var builds = []string{
	`CREATE TABLE _builds (ordinal INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT, time TEXT, meta TEXT NOT NULL)`,
	`INSERT INTO _builds (label, meta) SELECT label, '{}' FROM _roots GROUP BY label ORDER BY min(root_id)`,
}
