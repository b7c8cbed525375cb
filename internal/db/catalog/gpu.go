package catalog

// gpuFigures holds what compilers made of entry points. A result's pipeline is 0 for a stage alone, the
// negative id of a declared pipeline, or the digest of a recorded one; its ordinal is the entry
// point's id, or its place among the pipeline's stages. Its statistics are a JSON object.
var gpuFigures = []string{
	`CREATE TABLE _gpus (gpu_id INTEGER PRIMARY KEY, gpu TEXT COLLATE NOCASE, driver TEXT, build TEXT, latest INTEGER)`,
	`CREATE TABLE _gpu_results (pipeline INTEGER, module_id INTEGER, ordinal INTEGER, gpu_id INTEGER, entry_id INTEGER,
		declared TEXT, reason TEXT, stages TEXT, registers INTEGER, scalar_registers INTEGER, spills INTEGER, instructions INTEGER,
		code_bytes INTEGER, occupancy INTEGER, cycles INTEGER, statistics TEXT, UNIQUE (pipeline, module_id, ordinal, gpu_id))`,
	`CREATE INDEX _gpu_results_by_module ON _gpu_results (module_id)`,
}

// gpuRows repeats the results of a recorded pipeline for each place where it was recorded.
var gpuRows = derivation{name: "_gpu_rows", create: `CREATE VIEW _gpu_rows AS
	SELECT nullif(pipeline, 0) AS pipeline_id, declared AS name, * FROM _gpu_results JOIN _gpus USING (gpu_id) WHERE pipeline <= 0
	UNION ALL SELECT pipeline_id, p.name, r.*, gpu, driver, build, latest FROM _pipeline_stages s CROSS JOIN _pipelines p USING (pipeline_id)
	CROSS JOIN _gpu_results r ON (r.pipeline, r.module_id, r.ordinal) = (p.digest, s.module_id, s.ordinal) JOIN _gpus USING (gpu_id)`}
