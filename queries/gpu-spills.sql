-- The entry points whose registers spill, each in its worst pipeline. It needs spvdb measure.
WITH worst AS MATERIALIZED (
  SELECT module_id, entry_id, gpu, driver, max(spills) AS spills, registers, scalar_registers, instructions, pipeline
  FROM gpu_costs JOIN gpus USING (gpu, driver) WHERE latest AND spills > 0
  GROUP BY module_id, entry_id, gpu, driver
)
SELECT f.label, f.root, f.path, e.entry_point, e.stage, w.gpu, w.spills, w.registers, w.scalar_registers, w.instructions, w.pipeline
FROM worst w JOIN entry_points e USING (module_id, entry_id) JOIN files f USING (module_id)
ORDER BY w.spills DESC, f.label, f.root, f.path, e.entry_id, w.gpu, w.driver;
