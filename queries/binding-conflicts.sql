-- One set and binding that stages of one pipeline, or else of one folder and file stem, use with different descriptor types.
-- Images and samplers can share a combined descriptor. Compute shaders, which have their own pipeline, are left out.
SELECT DISTINCT g.label, g.root, min(g.path) AS path, max(g.path) AS other_path, b.descriptor_set, b.binding,
  group_concat(DISTINCT b.descriptor_type) AS descriptor_types
FROM stage_groups g CROSS JOIN entry_point_bindings b USING (module_id, entry_id)
WHERE b.stage NOT IN ('GLCompute', 'Kernel')
GROUP BY g.group_key, b.descriptor_set, b.binding
HAVING count(DISTINCT b.stage) > 1 AND count(DISTINCT
  CASE WHEN b.descriptor_type IN ('SAMPLER', 'SAMPLED_IMAGE') THEN 'COMBINED_IMAGE_SAMPLER' ELSE b.descriptor_type END) > 1
ORDER BY g.label, g.root, path, b.descriptor_set, b.binding;
