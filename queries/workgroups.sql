-- Workgroups with more invocations than a threshold. Every Vulkan device has 128.
-- :over number = 128 -- invocations
SELECT f.label, f.root, f.path, e.entry_point, e.local_size_x, e.local_size_y, e.local_size_z,
  e.local_size_x * e.local_size_y * e.local_size_z AS invocations, e.spec_dependent
FROM entry_points e JOIN files f USING (module_id)
WHERE invocations > :over
ORDER BY invocations DESC, f.label, f.root, f.path;
