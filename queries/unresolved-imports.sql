-- Functions that a module imports and that no module with the same label exports.
WITH linked AS MATERIALIZED (
  SELECT f.label, f.root, f.path, fn.link_name, fn.linkage
  FROM effective_capabilities c JOIN functions fn USING (module_id) JOIN files f USING (module_id)
  WHERE c.capability = 'Linkage' AND fn.linkage IS NOT NULL
)
SELECT i.label, i.root, i.path, i.link_name
FROM linked i LEFT JOIN linked e ON e.link_name = i.link_name AND e.linkage <> 'Import' AND e.label IS i.label
WHERE i.linkage = 'Import' AND e.link_name IS NULL
ORDER BY i.label, i.root, i.path, i.link_name;
