-- Entry points that use more descriptors of one type than a threshold.
-- Aliased bindings count once, and a runtime-sized array counts as one.
-- :over number = 4 -- descriptors
WITH slots AS (
  SELECT module_id, entry_id, entry_point, stage, descriptor_type,
    max(coalesce(descriptor_count, 1)) AS descriptors, max(runtime_sized) AS runtime_sized
  FROM entry_point_bindings
  GROUP BY module_id, entry_id, descriptor_type, descriptor_set, coalesce(binding, -variable_id)
), totals AS (
  SELECT module_id, entry_point, stage, descriptor_type, sum(descriptors) AS descriptors, max(runtime_sized) AS runtime_sized
  FROM slots GROUP BY module_id, entry_id, descriptor_type
)
SELECT f.label, f.root, f.path, entry_point, stage, descriptor_type, descriptors, runtime_sized
FROM totals JOIN files f USING (module_id)
WHERE descriptors > :over
ORDER BY descriptors DESC, f.label, f.root, f.path, descriptor_type;
