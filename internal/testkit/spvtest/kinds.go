package spvtest

// RayShader has a shader record, a payload and a hit attribute.
func RayShader() []byte {
	return Shader("ClosestHitKHR",
		Block("Record", "tint vec3<f32> 0", "index u32 16"), Use("record", "ShaderRecordBufferKHR", "Record"),
		Struct("Hit", "color vec3<f32>", "depth u32"), Declare("hit", "IncomingRayPayloadKHR", "Hit", "Location 1"),
		"%_ = OpAccessChain %ptr<IncomingRayPayloadKHR,u32> %hit %u32(1)",
		Declare("uv", "HitAttributeKHR", "vec2<f32>"))
}

// HeapShader takes an image, a sampler and two buffers from descriptor heaps, and has one binding.
func HeapShader() []byte {
	return Compute(Block("Model", "scale f32 0", "color vec4<f32> 16"), Block("Camera", "near f32 0"), `
		%any = OpTypeUntypedPointerKHR UniformConstant; %anyUniform = OpTypeUntypedPointerKHR Uniform
		%Buffer = OpTypeBufferEXT StorageBuffer; %Buffers = OpTypeRuntimeArray %Buffer
		%resources = OpUntypedVariableKHR %any UniformConstant; OpDecorate %resources BuiltIn ResourceHeapEXT
		%samplers = OpUntypedVariableKHR %any UniformConstant; OpDecorate %samplers BuiltIn SamplerHeapEXT
		%i = OpIAdd %u32 %u32(1) %u32(2)
		%a = OpUntypedAccessChainKHR %any %array<texture<2D>> %resources %i; %_ = OpLoad %texture<2D> %a; %_ = OpLoad %texture<2D> %a
		%b = OpUntypedAccessChainKHR %any %array<sampler> %samplers %u32(4); %copy = OpCopyObject %any %b; %_ = OpLoad %sampler %copy
		%c = OpUntypedAccessChainKHR %any %Buffers %resources %u32(7); %_ = OpBufferPointerEXT %ptr<StorageBuffer,Model> %c
		%d = OpUntypedAccessChainKHR %any %Buffers %resources %i; %camera = OpBufferPointerEXT %anyUniform %d
		%near = OpUntypedAccessChainKHR %anyUniform %Camera %camera %u32(0); %_ = OpLoad %f32 %near`,
		Use("bound", "UniformConstant", "image<3D>"), At("bound", 0, 0))
}

// VariantShader returns a module that says, as glslang does, that it was compiled from a source with these defines.
func VariantShader(source string, defines ...string) []byte {
	text := `%file = OpString "` + source + `"; OpSource GLSL 450 %file`
	for _, define := range defines {
		text += `; OpModuleProcessed "define-macro ` + define + `"`
	}
	return Compute(text)
}
