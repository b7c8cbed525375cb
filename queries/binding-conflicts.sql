-- One set and binding that shaders of one folder and file stem use with different descriptor types.
-- Images and samplers can share a combined descriptor. Compute shaders, which have their own pipeline, are left out.
SELECT f.root, min(f.path) AS path, max(f.path) AS other_path, b.descriptor_set, b.binding,
  group_concat(DISTINCT b.descriptor_type) AS descriptor_types
FROM entry_point_bindings b JOIN files f USING (module_id)
WHERE b.stage NOT IN ('GLCompute', 'Kernel')
GROUP BY f.label, f.root, f.folder, f.stem, b.descriptor_set, b.binding
HAVING count(DISTINCT b.stage) > 1 AND count(DISTINCT
  CASE WHEN b.descriptor_type IN ('SAMPLER', 'SAMPLED_IMAGE') THEN 'COMBINED_IMAGE_SAMPLER' ELSE b.descriptor_type END) > 1
ORDER BY f.root, path, b.descriptor_set, b.binding;
