-- Files with exactly the same bytes, and the bytes that the copies waste.
SELECT f.label, m.sha256, count(*) AS copies, m.module_size, (count(*) - 1) * m.module_size AS wasted_bytes,
  min(f.path) AS first_path, max(f.path) AS last_path
FROM files f JOIN modules m USING (module_id)
GROUP BY f.label, f.module_id HAVING copies > 1
ORDER BY wasted_bytes DESC, f.label, first_path;
