-- Read-only descriptors that an entry point uses, and that affect nothing it writes or does.
WITH idle AS MATERIALIZED (
  SELECT * FROM entry_point_bindings b
  WHERE stage IS NOT NULL AND readonly AND NOT EXISTS (
    SELECT 1 FROM output_dependencies d
    WHERE d.module_id = b.module_id AND d.entry_id = b.entry_id AND d.variable_id = b.variable_id
  )
)
SELECT f.label, f.root, f.path, entry_point, descriptor_set, binding, descriptor_type, coalesce(name, type_name) AS name
FROM idle JOIN files f USING (module_id)
ORDER BY f.label, f.root, f.path, entry_id, descriptor_set, binding;
