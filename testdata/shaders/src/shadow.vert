#version 450
#extension GL_GOOGLE_include_directive : require
#include "camera.glsl"

layout(push_constant) uniform Draw { mat4 model; } draw;

layout(location = 0) in vec3 position;

void main() {
    gl_Position = camera.lightViewProjection * draw.model * vec4(position, 1.0);
}
