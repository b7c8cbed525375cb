-- Absolute paths from developers' machines left in shaders.
SELECT f.label, f.root, f.path, s.file
FROM modules m JOIN sources s USING (module_id) JOIN files f USING (module_id)
WHERE m.has_debug_info AND (s.file GLOB '[/\~]*' OR s.file GLOB '[A-Za-z]:[/\]*')
ORDER BY f.label, f.root, f.path, s.file;
