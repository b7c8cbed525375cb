-- Descriptors that are declared and that no entry point uses.
SELECT f.label, f.root, f.path, b.descriptor_set, b.binding, b.descriptor_type, coalesce(b.name, b.type_name) AS name
FROM bindings b JOIN files f USING (module_id)
WHERE NOT b.accessed
ORDER BY f.label, f.root, f.path, b.descriptor_set, b.binding;
