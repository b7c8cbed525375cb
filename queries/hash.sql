-- The shader whose SHA-256, code hash or key in a Fossilize archive starts with these digits. `spvdb which` knows more kinds.
-- :prefix text -- hex digits, with or without 0x
WITH wanted (digits) AS (SELECT replace(lower(trim(:prefix)), '0x', ''))
SELECT f.label, f.root, f.path, m.sha256, m.code_hash
FROM wanted CROSS JOIN files f JOIN modules m USING (module_id)
WHERE substr(m.sha256, 1, length(digits)) = digits OR substr(m.code_hash, 1, length(digits)) = digits
  OR f.container = 'fossilize' AND substr(lower(substr(f.path, -16)), 1, length(digits)) = digits
ORDER BY f.label, f.root, f.path;
