-- Push constant blocks that end past a size. Every Vulkan device has 128 bytes.
-- :over number = 128 -- bytes
SELECT f.label, f.root, f.path, coalesce(p.type_name, p.name) AS block, p.byte_offset, p.size, p.end_offset
FROM push_constants p JOIN files f USING (module_id)
WHERE p.end_offset > :over
ORDER BY p.end_offset DESC, f.label, f.root, f.path;
