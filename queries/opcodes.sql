-- How often each opcode occurs, over distinct modules.
SELECT opcode, sum(n) AS instructions, count(*) AS modules
FROM opcode_counts
GROUP BY opcode
ORDER BY instructions DESC, opcode;
