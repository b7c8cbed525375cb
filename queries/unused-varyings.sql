-- Outputs of the stage before the fragment shader that no fragment shader paired with it reads.
-- Stages pair by known pipeline, or else by folder and file stem. Varyings match by location and component.
WITH sides AS MATERIALIZED (
  SELECT * FROM stage_groups WHERE side IS NOT NULL
), slots AS MATERIALIZED (
  SELECT v.* FROM (SELECT DISTINCT module_id FROM sides ORDER BY 1) CROSS JOIN varyings v USING (module_id)
), wanted AS MATERIALIZED (
  -- The variants of one stem count together, so the work does not grow with their pairs.
  SELECT iif(s.side = 'loose', s.folder_key, s.group_key) AS group_key, v.location,
    max(v.used_components & 1) | max(v.used_components & 2) | max(v.used_components & 4) | max(v.used_components & 8) AS components
  FROM sides s CROSS JOIN slots v USING (module_id, entry_id)
  WHERE s.side != 'producer' AND v.direction = 'in'
  GROUP BY 1, 2
), unread AS MATERIALIZED (
  SELECT s.label, s.root, s.path, s.module_id, s.entry_id, v.variable_id, v.member_path, min(v.location) AS location
  FROM sides s CROSS JOIN slots v USING (module_id, entry_id)
    LEFT JOIN wanted own ON own.group_key = s.group_key AND own.location = v.location
    LEFT JOIN wanted loose ON loose.group_key = s.folder_key AND loose.location = v.location
  WHERE s.side = 'producer' AND v.direction = 'out'
  GROUP BY 1, 2, 3, 4, 5, 6, 7
  HAVING NOT max(v.components & (coalesce(own.components, 0) | coalesce(loose.components, 0)))
)
SELECT u.label, u.root, u.path, u.location, i.name, i.type
FROM unread u CROSS JOIN interface_variables i USING (module_id, entry_id, variable_id)
WHERE i.member_path IS u.member_path
ORDER BY u.label, u.root, u.path, u.location;
