-- Outputs of the stage before the fragment shader that no fragment shader of the same folder and file stem reads.
-- Varyings are matched by location, never by name.
WITH stages AS MATERIALIZED (
  SELECT f.label, f.root, f.folder, f.stem, f.path, e.module_id, e.entry_id,
    CASE e.stage WHEN 'Vertex' THEN 1 WHEN 'TessellationEvaluation' THEN 2 WHEN 'Fragment' THEN NULL ELSE 3 END AS rank,
    coalesce(f.label, '') || ':' || f.root || '/' || f.folder AS place,
    max(e.stage = 'Fragment') OVER (PARTITION BY f.label, f.root, f.folder, f.stem) AS has_fragment,
    e.stage IN ('TessellationEvaluation', 'Geometry') AS is_between
  FROM entry_points e JOIN files f USING (module_id)
  WHERE e.stage IN ('Vertex', 'TessellationEvaluation', 'Geometry', 'MeshEXT', 'MeshNV', 'Fragment')
), own AS MATERIALIZED (
  SELECT c.place, c.root, c.path AS fragment_path, c.module_id AS fragment, c.entry_id AS fragment_entry,
    p.path AS producer_path, p.module_id AS producer, p.entry_id AS producer_entry,
    p.rank = max(p.rank) OVER (PARTITION BY c.place, c.path, c.entry_id) AS is_last
  FROM stages c JOIN stages p USING (place, stem)
  WHERE c.rank IS NULL AND p.rank IS NOT NULL
), loose AS MATERIALIZED (
  -- A geometry or tessellation shader with no fragment shader of its own may stand in any pipeline of its folder.
  SELECT s.place, v.direction, v.location, v.location_count
  FROM stages s JOIN interface_variables v USING (module_id, entry_id)
  WHERE s.is_between AND NOT s.has_fragment AND v.location IS NOT NULL
  GROUP BY 1, 2, 3, 4
), unread AS MATERIALIZED (
  SELECT p.place, p.root, p.producer_path AS path, o.location, o.name, o.type
  FROM own p JOIN interface_variables o ON o.module_id = p.producer AND o.entry_id = p.producer_entry
  WHERE p.is_last AND o.direction = 'out' AND o.location IS NOT NULL AND o.format IS NOT NULL
  GROUP BY p.place, p.producer_path, o.entry_id, o.ordinal
  HAVING NOT max(EXISTS (
    SELECT 1 FROM interface_variables i
    WHERE i.module_id = p.fragment AND i.entry_id = p.fragment_entry AND i.direction = 'in' AND i.accessed AND i.format IS NOT NULL
      AND i.location < o.location + o.location_count AND o.location < i.location + i.location_count))
)
SELECT u.root, u.path, u.location, u.name, u.type
FROM unread u LEFT JOIN loose i
  ON i.place = u.place AND i.direction = 'in' AND u.location >= i.location AND u.location < i.location + i.location_count
WHERE i.place IS NULL
ORDER BY u.root, u.path, u.location;
