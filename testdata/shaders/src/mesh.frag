#version 450
#extension GL_GOOGLE_include_directive : require
#include "camera.glsl"

layout(constant_id = 0) const bool ALPHA_TEST = false;

layout(set = 0, binding = 1) uniform sampler2DShadow shadowMap;
layout(set = 1, binding = 0) uniform Material {
    float roughness;
    vec4 tint;
    float alphaCutoff;
} material;
layout(set = 1, binding = 1) uniform sampler2D albedo;
layout(set = 1, binding = 2) uniform sampler2D detail;

layout(location = 0) in vec3 worldPosition;
layout(location = 1) in vec3 worldNormal;
layout(location = 2) in vec2 surfaceUV;

layout(location = 0) out vec4 colour;

float sunlight() {
    vec4 clip = camera.lightViewProjection * vec4(worldPosition, 1.0);
    return texture(shadowMap, vec3(clip.xy / clip.w * 0.5 + 0.5, clip.z / clip.w));
}

void main() {
    vec4 base = texture(albedo, surfaceUV) * material.tint;
    if (ALPHA_TEST && base.a < material.alphaCutoff) discard;
    vec3 n = normalize(worldNormal);
    vec3 halfway = normalize(normalize(camera.eye - worldPosition) - camera.sunDirection);
    float gloss = pow(max(dot(n, halfway), 0.0), 2.0 / (material.roughness * material.roughness));
    vec3 lit = base.rgb * 0.1 + sunlight() * (base.rgb * max(dot(n, -camera.sunDirection), 0.0) + gloss);
#ifdef FOG
    lit = mix(vec3(0.6, 0.7, 0.8), lit, exp(-camera.fogDensity * distance(camera.eye, worldPosition)));
#endif
    colour = vec4(lit, base.a);
}
