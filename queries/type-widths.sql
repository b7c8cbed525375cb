-- Who uses 8, 16 or 64-bit types, and in which storage classes.
-- storage_classes is NULL for a type that is only computed with.
-- :width number = NULL -- bits; NULL for every width but 32
WITH RECURSIVE scalars AS MATERIALIZED (
  SELECT module_id, type_id, type FROM types WHERE width <> 32 AND width = coalesce(:width, width)
), parts AS MATERIALIZED (
  SELECT module_id, type_id, element_type_id AS part_id, storage_class FROM types
  WHERE module_id IN (SELECT module_id FROM scalars) AND kind <> 'Function' AND element_type_id IS NOT NULL
  UNION ALL
  SELECT module_id, type_id, member_type_id, NULL FROM type_members WHERE module_id IN (SELECT module_id FROM scalars)
), holders (module_id, type, type_id, storage_class) AS (
  SELECT module_id, type, type_id, NULL FROM scalars
  UNION
  SELECT h.module_id, h.type, p.type_id, p.storage_class
  FROM holders h JOIN parts p ON p.module_id = h.module_id AND p.part_id = h.type_id
  WHERE h.storage_class IS NULL
), uses AS (
  SELECT module_id, type, group_concat(storage_class) AS storage_classes
  FROM (SELECT DISTINCT module_id, type, storage_class FROM holders ORDER BY 1, 2, 3)
  GROUP BY module_id, type
)
SELECT f.label, f.root, f.path, type, storage_classes
FROM uses JOIN files f USING (module_id)
ORDER BY f.label, f.root, f.path, type;
