#version 450

layout(push_constant) uniform Grade { float exposure; } grade;
layout(set = 0, binding = 0) uniform sampler2D scene;

layout(location = 0) in vec2 uv;

layout(location = 0) out vec4 colour;

void main() {
    vec3 light = texture(scene, uv).rgb * grade.exposure;
    colour = vec4(pow(light / (light + 1.0), vec3(1.0 / 2.2)), 1.0);
}
