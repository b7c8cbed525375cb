-- Every declared capability, with how many files declare it and what allows it in Vulkan.
SELECT label, c.capability, count(*) AS files,
  (SELECT group_concat(way, ' or ') FROM (
    SELECT DISTINCT coalesce(v.flag, v.member, v.vulkan_extension, 'Vulkan ' || v.vulkan_version) AS way
    FROM vulkan_enables v WHERE v.capability = c.capability)) AS allowed_by
FROM capabilities c JOIN files USING (module_id)
GROUP BY label, c.capability
ORDER BY label, files DESC, c.capability;
