#version 450

layout(set = 1, binding = 1) uniform sampler2D palette;

layout(location = 0) in float height;

layout(location = 0) out vec4 colour;

void main() {
    colour = texture(palette, vec2(height / 4000.0, 0.5));
}
