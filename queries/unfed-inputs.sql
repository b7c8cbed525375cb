-- Fragment inputs that are read, and that the stage before, of the same folder and file stem, does not write.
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
), unfed AS MATERIALIZED (
  SELECT p.place, p.root, p.fragment_path AS path, i.location, i.name, i.type, min(p.producer_path) AS producer
  FROM own p JOIN interface_variables i ON i.module_id = p.fragment AND i.entry_id = p.fragment_entry
  WHERE p.is_last AND i.direction = 'in' AND i.accessed AND i.location IS NOT NULL AND i.format IS NOT NULL
  GROUP BY p.place, p.fragment_path, i.entry_id, i.ordinal
  HAVING NOT max(EXISTS (
    SELECT 1 FROM interface_variables o
    WHERE o.module_id = p.producer AND o.entry_id = p.producer_entry AND o.direction = 'out'
      AND i.location >= o.location AND i.location < o.location + o.location_count))
)
SELECT u.root, u.path, u.location, u.name, u.type, u.producer
FROM unfed u LEFT JOIN loose o
  ON o.place = u.place AND o.direction = 'out' AND u.location >= o.location AND u.location < o.location + o.location_count
WHERE o.place IS NULL
ORDER BY u.root, u.path, u.location;
