-- Files that could not be read, and modules that could not be fully reflected.
SELECT f.label, f.root, f.path, coalesce(f.error, m.reflection_error) AS problem
FROM files f LEFT JOIN modules m USING (module_id)
WHERE problem IS NOT NULL
ORDER BY f.label, f.root, f.path;
