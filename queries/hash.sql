-- The shader whose SHA-256 or code hash starts with these digits, as from a crash report.
-- :prefix text -- hex digits
SELECT f.label, f.root, f.path, m.sha256, m.code_hash
FROM modules m JOIN files f USING (module_id)
WHERE substr(m.sha256, 1, length(:prefix)) = lower(:prefix) OR substr(m.code_hash, 1, length(:prefix)) = lower(:prefix)
ORDER BY f.label, f.root, f.path;
