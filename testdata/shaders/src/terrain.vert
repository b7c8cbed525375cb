#version 450
#extension GL_GOOGLE_include_directive : require
#include "camera.glsl"

#ifdef LARGE_WORLD
#define Place dvec2
#else
#define Place vec2
#endif

layout(push_constant) uniform Tile {
    Place origin;
    Place eye;
    float spacing;
} tile;
layout(set = 1, binding = 0) uniform sampler2D heights;

layout(location = 0) in ivec2 cell;

layout(location = 0) out float height;

void main() {
    vec2 fromEye = vec2(tile.origin - tile.eye) + vec2(cell) * tile.spacing;
    height = texelFetch(heights, cell, 0).r;
    gl_Position = camera.viewProjection * vec4(fromEye.x, height, fromEye.y, 1.0);
}
