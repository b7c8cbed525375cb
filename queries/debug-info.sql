-- Shaders that hold line numbers, source or other debug info, and how many instructions stripping would save.
SELECT f.label, f.root, f.path, m.module_size, m.instruction_count - m.code_instruction_count AS debug_instructions
FROM modules m JOIN files f USING (module_id)
WHERE m.has_debug_info
ORDER BY debug_instructions DESC, f.label, f.root, f.path;
