package catalog

// statedVariants holds the source and defines that a build, a container or the user gave for a row of _files.
var statedVariants = []string{
	`CREATE TABLE _variants (input_id INTEGER, path TEXT, source TEXT, defines TEXT NOT NULL, PRIMARY KEY (input_id, path)) WITHOUT ROWID`,
}
