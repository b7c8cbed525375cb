-- The source lines that make the most code once calls are expanded, summed over a build's variants, in shaders built with line information.
-- :top number = 20 -- how many
WITH lines AS MATERIALIZED (
  SELECT c.module_id, c.source_file, c.source_line, min(c.position) AS position,
    CASE WHEN count(c.copies) = count(*) THEN total(c.copies) END AS instructions,
    total(c.copies) FILTER (WHERE c.work = 'samples') AS samples, max(c.total_loop_depth) AS loop_depth
  FROM modules m CROSS JOIN code c USING (module_id)
  WHERE m.has_debug_info AND c.source_line IS NOT NULL AND c.copies IS NOT 0
  GROUP BY c.module_id, c.source_file, c.source_line
),
-- Unrelated files may share a name, so the text is part of a line's identity.
texts AS MATERIALIZED (
  SELECT l.*, (SELECT trim(text) FROM source_lines s WHERE s.module_id = l.module_id AND s.position = l.position) AS text FROM lines l
),
summed AS (
  SELECT f.label, min(f.root || char(1) || f.path) AS first_file, l.source_file, l.source_line, l.text, count(*) AS files,
    CASE WHEN count(instructions) = count(*) AND total(instructions) < 9e18 THEN total(instructions) END AS instructions,
    total(samples) AS samples, max(loop_depth) AS loop_depth
  FROM texts l JOIN files f USING (module_id)
  GROUP BY f.label, l.source_file, l.source_line, l.text, CASE WHEN coalesce(l.source_file, l.text) IS NULL THEN l.module_id END
)
SELECT label, substr(first_file, 1, instr(first_file, char(1)) - 1) AS root, substr(first_file, instr(first_file, char(1)) + 1) AS path,
  source_file, source_line, CAST(instructions AS INTEGER) AS instructions,
  CASE WHEN instructions IS NOT NULL THEN CAST(samples AS INTEGER) END AS samples, loop_depth, text, files
FROM summed
ORDER BY summed.instructions DESC NULLS FIRST, label, first_file, source_file, source_line LIMIT :top;
