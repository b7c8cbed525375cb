-- One block name whose member has different offsets or types in stages of one pipeline, or else of one folder and file stem.
-- A stage that declares only the first members of a block is no conflict, nor is the name at another binding.
WITH blocks AS (
  SELECT module_id, variable_id, 'set ' || descriptor_set || ' binding ' || binding AS slot, type_name FROM bindings
  UNION ALL
  SELECT module_id, variable_id, 'push constants', type_name FROM push_constants
)
SELECT DISTINCT g.label, g.root, min(g.path) AS path, max(g.path) AS other_path, type_name AS block, slot, m.member_path AS member,
  group_concat(DISTINCT m.type || ' at ' || m.absolute_offset) AS layouts
FROM stage_groups g CROSS JOIN blocks USING (module_id) CROSS JOIN block_members m USING (module_id, variable_id)
WHERE type_name IS NOT NULL AND m.name IS NOT NULL
GROUP BY g.group_key, type_name, slot, m.member_path
HAVING count(DISTINCT g.path) > 1 AND count(DISTINCT m.type || ' at ' || m.absolute_offset) > 1
ORDER BY g.label, g.root, path, block, min(m.absolute_offset), member;
