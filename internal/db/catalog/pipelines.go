package catalog

// pipelineTables serve the pipeline relations, and are in no relation themselves.
var pipelineTables = []derivation{
	table("_pipeline_blocks", `(first_id INTEGER PRIMARY KEY, fingerprint TEXT NOT NULL)`),
	// It stays empty in the file. A reader with a policy has a temporary table of this name.
	table("_declared_stages", `(pipeline INTEGER, label TEXT, root TEXT, path TEXT, module_id INTEGER, entry_point TEXT)`),
	gpuRows,
}

func table(name, definition string) derivation {
	return derivation{name: name, create: "CREATE TABLE " + name + " " + definition}
}
