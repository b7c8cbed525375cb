-- The source lines that make the most code once calls are expanded, in shaders built with line information.
-- :top number = 20 -- how many
WITH lines AS MATERIALIZED (
  SELECT c.module_id, c.source_file, c.source_line, min(c.position) AS position,
    CASE WHEN count(c.copies) = count(*) AND total(c.copies) < 9e18 THEN total(c.copies) END AS instructions,
    total(c.copies) FILTER (WHERE c.work = 'samples') AS samples, max(c.total_loop_depth) AS loop_depth
  FROM modules m CROSS JOIN code c USING (module_id)
  WHERE m.has_debug_info AND c.source_line IS NOT NULL AND c.copies IS NOT 0
  GROUP BY c.module_id, c.source_file, c.source_line
),
top AS MATERIALIZED (
  SELECT f.label, f.root, f.path, lines.* FROM lines JOIN files f USING (module_id)
  ORDER BY instructions DESC NULLS FIRST, f.label, f.root, f.path, position LIMIT :top
)
SELECT label, root, path, source_file, source_line, CAST(instructions AS INTEGER) AS instructions,
  CASE WHEN instructions IS NOT NULL THEN CAST(samples AS INTEGER) END AS samples, loop_depth,
  (SELECT trim(text) FROM source_lines s WHERE s.module_id = top.module_id AND s.position = top.position) AS text
FROM top
ORDER BY top.instructions DESC NULLS FIRST, label, root, path, position;
