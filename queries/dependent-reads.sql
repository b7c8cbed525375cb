-- Samples and fetches whose coordinates come from another one, so that they must wait for it.
WITH sampling AS MATERIALIZED (
  SELECT module_id FROM entry_point_costs WHERE coalesce(samples > 1 OR samples > 0 AND loops > 0, 1) GROUP BY module_id
)
SELECT f.label, f.root, f.path, c.position, c.opcode, c.source_file, c.source_line, c.waits_for,
  (SELECT source_line FROM code earlier WHERE earlier.module_id = c.module_id AND earlier.position = c.waits_for) AS waits_for_line
FROM sampling CROSS JOIN code c USING (module_id) CROSS JOIN files f USING (module_id)
WHERE c.work = 'samples' AND c.waits_for IS NOT NULL
ORDER BY f.label, f.root, f.path, c.position;
