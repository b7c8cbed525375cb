-- Outputs of the last stage before the fragment shader that no fragment shader of the same folder and file stem reads.
-- Varyings are matched by location, never by name.
WITH stages AS (
  SELECT f.label, f.root, f.folder, f.stem, f.path, e.module_id, e.entry_id, e.stage,
    CASE e.stage WHEN 'Vertex' THEN 1 WHEN 'TessellationEvaluation' THEN 2 ELSE 3 END AS rank
  FROM entry_points e JOIN files f USING (module_id)
  WHERE e.stage IN ('Vertex', 'TessellationEvaluation', 'Geometry', 'MeshEXT', 'MeshNV', 'Fragment')
), pairs AS MATERIALIZED (
  SELECT p.root, p.path AS producer_path, p.module_id AS producer, p.entry_id AS producer_entry, p.rank,
    max(p.rank) OVER (PARTITION BY c.label, c.root, c.path, c.entry_id) AS last_rank,
    c.label, c.path AS fragment_path, c.module_id AS fragment, c.entry_id AS fragment_entry
  FROM stages p JOIN stages c ON c.stem = p.stem AND c.folder = p.folder AND c.root = p.root AND c.label IS p.label
  WHERE p.stage <> 'Fragment' AND c.stage = 'Fragment'
)
SELECT p.root, p.producer_path AS path, o.location, o.name, o.type
FROM pairs p JOIN interface_variables o ON o.module_id = p.producer AND o.entry_id = p.producer_entry
WHERE p.rank = p.last_rank AND o.direction = 'out' AND o.location IS NOT NULL AND o.format IS NOT NULL
GROUP BY p.label, p.root, p.producer_path, o.entry_id, o.ordinal
HAVING NOT max(EXISTS (
  SELECT 1 FROM interface_variables i
  WHERE i.module_id = p.fragment AND i.entry_id = p.fragment_entry AND i.direction = 'in' AND i.accessed AND i.format IS NOT NULL
    AND i.location < o.location + o.location_count AND o.location < i.location + i.location_count))
ORDER BY p.root, path, o.location;
