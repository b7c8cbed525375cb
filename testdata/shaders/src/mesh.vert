#version 450
#extension GL_GOOGLE_include_directive : require
#include "camera.glsl"

layout(push_constant) uniform Draw { mat4 model; } draw;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 worldPosition;
layout(location = 1) out vec3 worldNormal;
layout(location = 2) out vec2 surfaceUV;

void main() {
    vec4 world = draw.model * vec4(position, 1.0);
    worldPosition = world.xyz;
    worldNormal = mat3(draw.model) * normal;
    surfaceUV = uv;
    gl_Position = camera.viewProjection * world;
}
