-- Different files that would be the same once debug instructions are stripped and ids renumbered.
-- wasted_bytes is what keeping only the smallest would save.
SELECT f.label, m.code_hash, count(*) AS files, count(DISTINCT f.module_id) AS variants,
  sum(m.module_size) - min(m.module_size) AS wasted_bytes, min(f.path) AS first_path, max(f.path) AS last_path
FROM files f JOIN modules m USING (module_id)
GROUP BY f.label, m.code_hash HAVING variants > 1
ORDER BY wasted_bytes DESC, f.label, first_path;
