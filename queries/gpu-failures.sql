-- The entry points that spvdb measure got no figures for, and why.
SELECT f.label, f.root, f.path, e.entry_point, e.stage, g.gpu, g.reason, count(g.pipeline_id) AS pipelines
FROM gpu_failures g JOIN gpus USING (gpu, driver) JOIN files f USING (module_id) LEFT JOIN entry_points e USING (module_id, entry_id)
WHERE latest
GROUP BY g.reason, f.label, f.root, f.path, g.entry_id, g.gpu, g.driver
ORDER BY g.reason, f.label, f.root, f.path, g.entry_id, g.gpu, g.driver;
