#version 450
#extension GL_GOOGLE_include_directive : require
#include "shadow.glsl"

layout(binding = 0) uniform sampler2D albedo;
layout(location = 0) in vec3 position;
layout(location = 0) out vec4 color;

void main() {
    color = texture(albedo, position.xz);
#if SHADOWS
    color.rgb *= shadow(position);
#endif
#if FOG
    color.rgb = mix(color.rgb, vec3(0.6), clamp(position.z * 0.01, 0.0, 1.0));
#endif
}
