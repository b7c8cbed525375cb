-- Entry points with more shared memory than a threshold. Every Vulkan device has 16384 bytes.
-- :over number = 16384 -- bytes
SELECT f.label, f.root, f.path, e.entry_point, e.shared_memory, e.padded_shared_memory, e.spec_dependent
FROM entry_points e JOIN files f USING (module_id)
WHERE e.shared_memory > :over
ORDER BY e.shared_memory DESC, f.label, f.root, f.path;
