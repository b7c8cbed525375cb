-- Fragment inputs that are read, and that no output of an earlier stage with the same folder and file stem feeds.
-- Varyings are matched by location, never by name, against the last stage before the fragment shader.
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
SELECT p.root, p.fragment_path AS path, i.location, i.name, i.type, min(p.producer_path) AS producer
FROM pairs p JOIN interface_variables i ON i.module_id = p.fragment AND i.entry_id = p.fragment_entry
WHERE p.rank = p.last_rank AND i.direction = 'in' AND i.accessed AND i.location IS NOT NULL AND i.format IS NOT NULL
GROUP BY p.label, p.root, p.fragment_path, i.entry_id, i.ordinal
HAVING NOT max(EXISTS (
  SELECT 1 FROM interface_variables o
  WHERE o.module_id = p.producer AND o.entry_id = p.producer_entry AND o.direction = 'out' AND o.format IS NOT NULL
    AND i.location >= o.location AND i.location < o.location + o.location_count))
ORDER BY p.root, path, i.location;
