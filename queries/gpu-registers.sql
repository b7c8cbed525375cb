-- The entry points that need the most vector registers, each in its worst pipeline. It needs spvdb measure.
-- :top number = 20 -- how many
WITH worst AS MATERIALIZED (
  SELECT module_id, entry_id, gpu, driver, max(registers) AS registers, occupancy, spills, instructions, pipeline
  FROM gpu_costs JOIN gpus USING (gpu, driver) WHERE latest
  GROUP BY module_id, entry_id, gpu, driver
)
SELECT f.label, f.root, f.path, e.entry_point, e.stage, w.gpu, w.registers, w.occupancy, w.spills, w.instructions, w.pipeline
FROM worst w JOIN entry_points e USING (module_id, entry_id) JOIN files f USING (module_id)
ORDER BY w.registers DESC, w.spills DESC, w.instructions DESC, f.label, f.root, f.path, e.entry_id, w.gpu, w.driver
LIMIT :top;
