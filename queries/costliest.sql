-- The entry points that do the most once their calls are expanded, with each loop counted once.
-- :top number = 20 -- how many
SELECT f.label, f.root, f.path, e.entry_point, e.stage, c.instructions, c.arithmetic, c.samples, c.atomics, c.barriers,
  c.branches, c.loops, c.max_loop_depth
FROM entry_point_costs c JOIN entry_points e USING (module_id, entry_id) JOIN files f USING (module_id)
WHERE e.stage IS NOT NULL
ORDER BY c.instructions DESC NULLS FIRST, f.label, f.root, f.path, c.entry_id
LIMIT :top;
