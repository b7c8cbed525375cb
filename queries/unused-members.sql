-- Block members that no stage of the same pipelines, or else of the same folder and file stem, reads or writes.
-- Stages share a block and each use part of it, so one stage alone proves nothing.
WITH blocks AS (
  SELECT module_id, variable_id, 'set ' || descriptor_set || ' binding ' || binding AS slot, coalesce(type_name, name) AS block
  FROM bindings WHERE accessed
  UNION ALL
  SELECT module_id, variable_id, 'push constants', coalesce(type_name, name) FROM push_constants WHERE accessed
), members AS (
  SELECT g.label, g.root, g.path, slot, block, m.member_path, m.absolute_offset, m.size,
    max(m.accessed) OVER (PARTITION BY g.group_key, slot, m.absolute_offset) AS accessed,
    -- A shader may be in many pipelines, and is listed once for them all.
    CASE g.basis WHEN 'stem' THEN g.group_key ELSE g.path END AS listed_as
  FROM stage_groups g CROSS JOIN blocks USING (module_id) CROSS JOIN block_members m USING (module_id, variable_id)
  WHERE m.depth = 0
)
SELECT label, root, min(path) AS path, slot, min(block) AS block, min(member_path) AS member, absolute_offset, max(size) AS size
FROM members
GROUP BY label, root, listed_as, slot, absolute_offset
HAVING NOT max(accessed)
ORDER BY label, root, path, slot, absolute_offset;
