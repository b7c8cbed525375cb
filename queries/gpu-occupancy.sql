-- The entry points that are a few registers past a step of occupancy which another shader reaches. It needs spvdb measure.
-- :within number = 8 -- how many registers past it
WITH costs AS MATERIALIZED (
  SELECT module_id, entry_id, gpu, driver, max(registers) AS registers, occupancy, pipeline
  FROM gpu_costs JOIN gpus USING (gpu, driver) WHERE latest
  GROUP BY module_id, entry_id, gpu, driver
),
steps AS MATERIALIZED (
  SELECT gpu, driver, registers, max(occupancy) AS occupancy FROM gpu_costs GROUP BY gpu, driver, registers
),
-- A shader that leaves half of the registers idle, or does worse than its like, is held back by something else.
near AS MATERIALIZED (
  SELECT c.*, max(s.registers) AS at_registers, s.occupancy AS could_reach
  FROM costs c JOIN steps own USING (gpu, driver, registers, occupancy) JOIN steps s USING (gpu, driver)
  WHERE c.registers - s.registers BETWEEN 1 AND :within AND s.occupancy > c.occupancy
    AND 2 * c.occupancy * c.registers > s.occupancy * s.registers
  GROUP BY c.module_id, c.entry_id, c.gpu, c.driver
)
SELECT f.label, f.root, f.path, e.entry_point, e.stage, n.gpu, n.registers, n.occupancy, n.at_registers, n.could_reach, n.pipeline
FROM near n JOIN entry_points e USING (module_id, entry_id) JOIN files f USING (module_id)
ORDER BY 1.0 * n.could_reach / n.occupancy DESC, n.registers DESC, f.label, f.root, f.path, e.entry_id, n.gpu, n.driver;
