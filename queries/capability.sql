-- Who declares a capability, and which instruction needs it.
-- needed_by is NULL when no instruction is known to need it.
-- :name capability -- the capability, such as Float64
SELECT f.label, f.root, f.path, c.capability, c.declared, u.opcode AS needed_by, u.position
FROM effective_capabilities c
JOIN files f USING (module_id)
LEFT JOIN capability_uses u USING (module_id, capability)
WHERE c.capability = :name
ORDER BY f.label, f.root, f.path;
