-- The merged descriptor set layout of each folder: every used binding with its type, count and stages.
-- An image and a sampler at one binding of one shader make a combined descriptor.
-- :folder text = % -- the folder within its root; % matches any text
WITH slots AS (
  SELECT module_id, stage, descriptor_set, binding, min(coalesce(name, type_name)) AS name,
    CASE WHEN max(descriptor_type = 'SAMPLER') AND max(descriptor_type = 'SAMPLED_IMAGE')
      THEN 'COMBINED_IMAGE_SAMPLER' ELSE min(descriptor_type) END AS descriptor_type,
    max(descriptor_count) AS descriptor_count, max(runtime_sized) AS runtime_sized, max(block_size) AS block_size
  FROM entry_point_bindings GROUP BY module_id, entry_id, descriptor_set, binding
)
SELECT f.label, f.root, f.folder, descriptor_set, binding, descriptor_type,
  CASE WHEN NOT max(runtime_sized) THEN max(descriptor_count) END AS descriptor_count,
  max(block_size) AS block_size, group_concat(DISTINCT stage) AS stages, group_concat(DISTINCT name) AS names
FROM slots JOIN files f USING (module_id)
WHERE f.folder LIKE rtrim(:folder, '/')
GROUP BY f.label, f.root, f.folder, descriptor_set, binding, descriptor_type
ORDER BY f.label, f.root, f.folder, descriptor_set, binding, descriptor_type;
