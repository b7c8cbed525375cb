-- Which compilers made the shaders, and for which SPIR-V versions.
SELECT m.generator, m.generator_version, m.spirv_version, count(*) AS files, sum(m.module_size) AS bytes
FROM modules m JOIN files USING (module_id)
GROUP BY m.generator, m.generator_version, m.spirv_version
ORDER BY files DESC, m.generator, m.generator_version, m.spirv_version;
