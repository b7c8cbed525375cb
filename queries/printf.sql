-- Calls of debugPrintf left in shaders, with their format strings.
SELECT f.label, f.root, f.path, call.position, format.operands->>0 AS format
FROM imports i
CROSS JOIN instructions call ON call.module_id = i.module_id AND call.opcode = 'OpExtInst' AND call.operands->>0 = i.import_id
JOIN instructions format ON format.module_id = call.module_id AND format.result_id = call.operands->>2
JOIN files f ON f.module_id = i.module_id
WHERE i.ext_set = 'NonSemantic.DebugPrintf'
ORDER BY f.label, f.root, f.path, call.position;
