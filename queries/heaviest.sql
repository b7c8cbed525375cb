-- The shaders with the most instructions once their calls are expanded, not counting debug ones.
-- :top number = 20 -- how many
WITH largest AS MATERIALIZED (
  SELECT module_id FROM modules JOIN files USING (module_id) ORDER BY code_instruction_count DESC LIMIT :top
),
-- Without a call, a module cannot expand past its size, so most need not be decoded.
bar AS MATERIALIZED (
  SELECT min((SELECT coalesce(max(instructions), 0) FROM entry_point_costs c WHERE c.module_id = l.module_id)) AS n
  FROM largest l
),
candidates AS MATERIALIZED (
  SELECT module_id FROM modules WHERE code_instruction_count >= (SELECT n FROM bar)
  UNION
  SELECT module_id FROM calls
),
-- Recursion has no end, and comes first. A library with no entry point goes by its size.
costs AS MATERIALIZED (
  SELECT m.module_id, m.code_instruction_count AS instructions, m.module_size,
    CASE WHEN count(c.instructions) = count(c.entry_id) THEN max(c.instructions) END AS expanded_instructions,
    CASE WHEN count(c.instructions) = count(c.entry_id) THEN coalesce(max(c.instructions), m.code_instruction_count) END AS weight
  FROM candidates CROSS JOIN modules m USING (module_id) LEFT JOIN entry_point_costs c USING (module_id)
  GROUP BY m.module_id
),
top AS MATERIALIZED (
  SELECT f.label, f.root, f.path, costs.* FROM costs JOIN files f USING (module_id)
  ORDER BY weight DESC NULLS FIRST, f.label, f.root, f.path LIMIT :top
)
SELECT label, root, path, instructions, module_size,
  (SELECT count(*) FROM functions WHERE module_id = top.module_id) AS functions,
  (SELECT sum(loop_count) FROM functions WHERE module_id = top.module_id) AS loops,
  expanded_instructions
FROM top
ORDER BY weight DESC NULLS FIRST, label, root, path;
