-- Block members that no shader of the same folder and file stem reads or writes.
-- Stages share a block and each use part of it, so one stage alone proves nothing.
WITH blocks AS (
  SELECT module_id, variable_id, 'set ' || descriptor_set || ' binding ' || binding AS slot, coalesce(type_name, name) AS block
  FROM bindings WHERE accessed
  UNION ALL
  SELECT module_id, variable_id, 'push constants', coalesce(type_name, name) FROM push_constants WHERE accessed
)
SELECT f.root, min(f.path) AS path, slot, min(block) AS block, min(m.member_path) AS member, m.absolute_offset, max(m.size) AS size
FROM blocks JOIN block_members m USING (module_id, variable_id) JOIN files f USING (module_id)
WHERE m.depth = 0
GROUP BY f.label, f.root, f.folder, f.stem, slot, m.absolute_offset
HAVING NOT max(m.accessed)
ORDER BY f.root, path, slot, m.absolute_offset;
