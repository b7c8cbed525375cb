#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer Row { float values[]; };
layout(push_constant) uniform Size { uint width; };
shared float tile[64];

void main() {
    uint x = gl_GlobalInvocationID.x;
    uint i = gl_LocalInvocationID.x;
    if (x >= width) return;
    tile[i] = values[x];
    barrier();
    values[x] = (tile[i] + tile[(i + 1) % 64]) / 2;
}
