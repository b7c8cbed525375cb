-- The inputs, bindings and push constants that can affect each output.
-- :path text = * -- only the files whose path matches this GLOB pattern
-- :output text = NULL -- only the output with this name
SELECT f.label, f.root, f.path, e.entry_point,
  CASE WHEN d.output_id IS NULL THEN '(side effect)' ELSE coalesce(o.name, o.type) END AS output,
  (SELECT min(location) FROM interface_variables i
   WHERE i.module_id = d.module_id AND i.entry_id = d.entry_id AND i.variable_id = d.output_id) AS location,
  coalesce(v.name, b.type_name, v.type) AS input, v.storage_class, b.descriptor_set, b.binding
FROM files f
CROSS JOIN output_dependencies d USING (module_id)
CROSS JOIN entry_points e USING (module_id, entry_id)
CROSS JOIN variables v USING (module_id, variable_id)
LEFT JOIN bindings b USING (module_id, variable_id)
LEFT JOIN variables o ON o.module_id = d.module_id AND o.variable_id = d.output_id
WHERE f.path GLOB :path AND (:output IS NULL OR o.name = :output)
ORDER BY f.label, f.root, f.path, d.entry_id, d.output_id, d.variable_id;
