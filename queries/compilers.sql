-- Which compilers made the shaders, and for which SPIR-V versions.
SELECT label, m.generator, m.generator_version, m.spirv_version, count(*) AS files, sum(m.module_size) AS bytes
FROM modules m JOIN files USING (module_id)
GROUP BY label, m.generator, m.generator_version, m.spirv_version
ORDER BY label, files DESC, m.generator, m.generator_version, m.spirv_version;
