-- Source text left in shaders.
SELECT f.label, f.root, f.path, s.file, s.language, length(s.text) AS characters
FROM modules m JOIN sources s USING (module_id) JOIN files f USING (module_id)
WHERE m.has_debug_info AND s.text IS NOT NULL
ORDER BY f.label, f.root, f.path, s.file;
