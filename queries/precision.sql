-- Each entry point's share of arithmetic that a phone may do in 16 bits, with the most full-precision work first.
-- :top number = 20 -- how many
SELECT f.label, f.root, f.path, e.entry_point, e.stage, c.arithmetic, c.arithmetic_16, c.arithmetic_mediump, c.arithmetic_32,
  c.arithmetic_64, round(100.0 * (c.arithmetic_16 + c.arithmetic_mediump) / nullif(c.arithmetic, 0), 1) AS reduced_percent
FROM entry_point_costs c JOIN entry_points e USING (module_id, entry_id) JOIN files f USING (module_id)
WHERE e.stage IS NOT NULL
ORDER BY c.arithmetic_32 + c.arithmetic_64 DESC NULLS FIRST, f.label, f.root, f.path, c.entry_id
LIMIT :top;
