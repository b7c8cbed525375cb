-- Every discard, and whether it ends the invocation or keeps it as a helper.
WITH discarding AS MATERIALIZED (
  SELECT DISTINCT module_id FROM entry_points WHERE stage = 'Fragment'
)
SELECT f.label, f.root, f.path, c.position, c.opcode, c.source_file, c.source_line, c.divergent,
  EXISTS (SELECT 1 FROM execution_modes m WHERE m.module_id = c.module_id AND m.mode = 'EarlyFragmentTests') AS early_tests
FROM discarding CROSS JOIN code c USING (module_id) CROSS JOIN files f USING (module_id)
WHERE c.work = 'discards'
ORDER BY f.label, f.root, f.path, c.position;
