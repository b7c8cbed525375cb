-- Every specialization constant, with its default.
SELECT f.label, f.root, f.path, s.spec_id, s.name, s.type, s.value
FROM spec_constants s JOIN files f USING (module_id)
ORDER BY f.label, f.root, f.path, s.spec_id, s.constant_id;
