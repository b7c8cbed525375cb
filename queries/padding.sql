-- Bytes lost to gaps between the members of each block. Reordering members often wins them back.
-- A gap inside an array of structs counts once, not once for each element.
-- :over number = 0 -- bytes
WITH gaps AS (
  SELECT module_id, variable_id, sum(padded_size - size) AS padding,
    group_concat(member_path, ', ') AS after_members
  FROM block_members WHERE padded_size > size
  GROUP BY module_id, variable_id HAVING padding > :over
)
SELECT f.label, f.root, f.path, coalesce(b.type_name, p.type_name, b.name, p.name) AS block, coalesce(b.block_size, p.size) AS size, padding, after_members
FROM gaps JOIN files f USING (module_id)
LEFT JOIN bindings b USING (module_id, variable_id)
LEFT JOIN push_constants p USING (module_id, variable_id)
ORDER BY padding DESC, f.label, f.root, f.path, block;
