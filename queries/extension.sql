-- Who declares a SPIR-V extension, and the capabilities from it that their code needs.
-- :name text = % -- the extension; % matches any text
SELECT f.label, f.root, f.path, e.extension,
  (SELECT group_concat(u.capability || ' (' || u.opcode || ' at ' || u.position || ')', ', ')
   FROM capability_uses u
   WHERE u.module_id = e.module_id AND EXISTS (
     SELECT 1 FROM grammar_enums g
     WHERE g.kind = 'Capability' AND g.name = u.capability AND instr(g.extensions, '"' || e.extension || '"'))) AS needed_by
FROM extensions e JOIN files f USING (module_id)
WHERE e.extension LIKE :name
ORDER BY e.extension, f.label, f.root, f.path;
