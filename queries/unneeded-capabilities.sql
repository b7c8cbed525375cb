-- Capabilities that are declared and that no instruction needs, so they only shut devices out.
-- Many capabilities are needed for reasons that no one instruction shows. Only those whose every
-- use is known are listed.
SELECT f.label, f.root, f.path, c.capability
FROM capabilities c JOIN files f USING (module_id) JOIN modules m USING (module_id)
WHERE c.capability IN ('Float16', 'Float64', 'Int8', 'Int16', 'Int64', 'Int64Atomics', 'ImageQuery', 'DerivativeControl',
    'InterpolationFunction', 'InputAttachment', 'MinLod', 'SparseResidency', 'DrawParameters', 'MultiView',
    'DemoteToHelperInvocation', 'ShaderClockKHR', 'StorageImageReadWithoutFormat', 'StorageImageWriteWithoutFormat')
  AND NOT m.has_unknown
  AND NOT EXISTS (SELECT 1 FROM capability_uses u WHERE u.module_id = c.module_id AND u.capability = c.capability)
ORDER BY f.label, f.root, f.path, c.capability;
