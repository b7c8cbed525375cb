#version 450
#extension GL_GOOGLE_include_directive : require
#include "camera.glsl"

layout(points) in;
layout(line_strip, max_vertices = 2) out;

layout(location = 0) in vec3 worldPosition[];
layout(location = 1) in vec3 worldNormal[];

void main() {
    for (int end = 0; end < 2; end++) {
        gl_Position = camera.viewProjection * vec4(worldPosition[0] + worldNormal[0] * 0.1 * end, 1.0);
        EmitVertex();
    }
}
