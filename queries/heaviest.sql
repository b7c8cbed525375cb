-- The shaders with the most instructions, not counting debug ones.
-- :top number = 20 -- how many
WITH top AS MATERIALIZED (
  SELECT f.root, f.path, module_id, m.code_instruction_count AS instructions, m.module_size
  FROM modules m JOIN files f USING (module_id)
  ORDER BY instructions DESC, f.root, f.path LIMIT :top
)
SELECT root, path, instructions, module_size,
  (SELECT count(*) FROM functions WHERE module_id = top.module_id) AS functions,
  (SELECT sum(loop_count) FROM functions WHERE module_id = top.module_id) AS loops
FROM top
ORDER BY instructions DESC, root, path;
