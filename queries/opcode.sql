-- Who holds an opcode or an extended instruction, and how often.
-- :name opcode -- such as OpKill, or InverseSqrt
WITH found AS (
  SELECT module_id, n FROM opcode_counts WHERE opcode = :name
  UNION ALL
  SELECT module_id, count(*) FROM instructions
  WHERE :name NOT GLOB 'Op[A-Z]*' AND opcode IN ('OpExtInst', 'OpExtInstWithForwardRefsKHR') AND ext_op = :name
  GROUP BY module_id
)
SELECT f.label, f.root, f.path, n
FROM found JOIN files f USING (module_id)
ORDER BY n DESC, f.label, f.root, f.path;
