WITH recorded AS (
  -- A stage whose module is missing still stands between its neighbours.
  SELECT 'p' || pipeline_id AS group_key, 'pipeline' AS basis, label, root, module_path AS path, s.module_id, entry_id,
    coalesce(e.stage, s.stage) AS stage, NULL AS folder_key
  FROM _pipelines CROSS JOIN _pipeline_stages s USING (pipeline_id)
    LEFT JOIN entry_points e ON e.module_id = s.module_id AND e.entry_point = s.entry_point
      AND replace(e.stage, 'NV', 'EXT') = s.stage
), declared AS (
  SELECT 'd' || pipeline, 'pipeline', label, root, path, module_id, entry_id, stage, NULL
  FROM _declared_stages d CROSS JOIN entry_points e USING (module_id)
  WHERE d.entry_point IS NULL OR d.entry_point = e.entry_point
), by_stem AS (
  SELECT json_array(label, root, folder, stem), 'stem', label, root, path, module_id, entry_id, stage,
    json_array(label, root, folder)
  FROM files f LEFT JOIN entry_points USING (module_id)
  WHERE module_id IS NOT NULL
    AND (root, path, coalesce(label, '')) NOT IN (SELECT root, path, coalesce(label, '') FROM _declared_stages)
    AND NOT EXISTS (SELECT 1 FROM _pipeline_stages s CROSS JOIN _pipelines p USING (pipeline_id)
      WHERE s.module_id = f.module_id AND p.label IS f.label)
), ranked AS (
  SELECT *, CASE WHEN stage = 'Vertex' THEN 1 WHEN stage = 'TessellationEvaluation' THEN 2
    WHEN stage IN ('Geometry', 'MeshEXT', 'MeshNV') THEN 3 END AS rank
  FROM (SELECT * FROM recorded UNION ALL SELECT * FROM declared UNION ALL SELECT * FROM by_stem)
), placed AS (
  SELECT *, rank = max(rank) OVER whole AS is_last, max(stage = 'Fragment') OVER whole AS has_fragment,
    max(basis = 'pipeline' AND stage = 'Fragment' AND entry_id IS NULL) OVER whole AS lacks_fragment
  FROM ranked WINDOW whole AS (PARTITION BY group_key)
)
SELECT *, CASE
  WHEN stage = 'Fragment' THEN 'fragment'
  WHEN is_last AND has_fragment AND NOT lacks_fragment THEN 'producer'
  WHEN basis = 'stem' AND NOT has_fragment AND stage IN ('TessellationEvaluation', 'Geometry') THEN 'loose' END AS side
FROM placed WHERE basis = 'stem' OR entry_id IS NOT NULL
