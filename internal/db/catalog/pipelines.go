package catalog

// pipelineTables hold what package pipelines derives from the records. Pipelines share layouts,
// so those rows are kept once.
var pipelineTables = []derivation{
	table("_pipeline_blocks", `(first_id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL)`),
	table("_pipelines", `(pipeline_id INTEGER PRIMARY KEY, label TEXT, root TEXT, path TEXT, name TEXT COLLATE NOCASE,
		kind TEXT COLLATE NOCASE, library INTEGER, missing TEXT, layout_id INTEGER)`),
	table("_pipeline_stages", `(pipeline_id INTEGER, ordinal INTEGER, stage TEXT COLLATE NOCASE, module_id INTEGER,
		module_path TEXT, entry_point TEXT, specialization TEXT, PRIMARY KEY (pipeline_id, ordinal)) WITHOUT ROWID`),
	{name: "_pipeline_stages_by_module", create: `CREATE INDEX _pipeline_stages_by_module ON _pipeline_stages (module_id)`},
	table("_pipeline_attributes", `(pipeline_id INTEGER, ordinal INTEGER, location INTEGER, format TEXT COLLATE NOCASE,
		binding INTEGER, byte_offset INTEGER, PRIMARY KEY (pipeline_id, ordinal)) WITHOUT ROWID`),
	table("_layout_bindings", `(layout_id INTEGER, descriptor_set INTEGER, ordinal INTEGER, binding INTEGER,
		descriptor_type TEXT COLLATE NOCASE, descriptor_count INTEGER, stages TEXT COLLATE NOCASE,
		PRIMARY KEY (layout_id, descriptor_set, ordinal)) WITHOUT ROWID`),
	table("_layout_ranges", `(layout_id INTEGER, ordinal INTEGER, byte_offset INTEGER, size INTEGER,
		stages TEXT COLLATE NOCASE, PRIMARY KEY (layout_id, ordinal)) WITHOUT ROWID`),
	// It stays empty in the file. A reader with a policy has a temporary table of this name.
	table("_declared_stages", `(pipeline INTEGER, label TEXT, root TEXT, path TEXT, module_id INTEGER, entry_point TEXT)`),
}

func table(name, definition string) derivation {
	return derivation{name: name, create: "CREATE TABLE " + name + " " + definition}
}
