-- Samples, gathers and fetches inside a loop, be it their own function's or a caller's.
WITH sampling AS MATERIALIZED (
  SELECT DISTINCT module_id FROM entry_point_costs WHERE coalesce(loops > 0 AND samples > 0, 1)
)
SELECT f.label, f.root, f.path, c.position, c.opcode, c.source_file, c.source_line, c.total_loop_depth AS loop_depth,
  (SELECT trip_count FROM loops l WHERE l.module_id = c.module_id AND l.loop_id = c.loop_id) AS trip_count, c.divergent
FROM sampling CROSS JOIN code c USING (module_id) CROSS JOIN files f USING (module_id)
WHERE c.work = 'samples' AND c.total_loop_depth > 0
ORDER BY f.label, f.root, f.path, c.position;
