#version 450

layout(local_size_x = 64) in;

layout(push_constant) uniform Frustum {
    vec4 planes[6];
    uint objectCount;
} frustum;
layout(set = 0, binding = 0) readonly buffer Bounds { vec4 spheres[]; };
layout(set = 0, binding = 1) buffer Visible {
    uint count;
    uint objects[];
} visible;

void main() {
    uint object = gl_GlobalInvocationID.x;
    if (object >= frustum.objectCount) return;
    for (int i = 0; i < 6; i++) {
        if (dot(frustum.planes[i], vec4(spheres[object].xyz, 1.0)) < -spheres[object].w) return;
    }
    visible.objects[atomicAdd(visible.count, 1)] = object;
}
