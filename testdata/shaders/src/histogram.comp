#version 450

layout(local_size_x = 16, local_size_y = 16) in;

layout(set = 0, binding = 0, rgba16f) readonly uniform image2D scene;
layout(set = 0, binding = 1) buffer Histogram { uint bins[256]; };

shared uint localBins[256];

void main() {
    localBins[gl_LocalInvocationIndex] = 0;
    barrier();
    float luminance = dot(imageLoad(scene, ivec2(gl_GlobalInvocationID.xy)).rgb, vec3(0.2126, 0.7152, 0.0722));
    atomicAdd(localBins[uint(clamp(log2(luminance) * 16.0 + 128.0, 0.0, 255.0))], 1);
    barrier();
    atomicAdd(bins[gl_LocalInvocationIndex], localBins[gl_LocalInvocationIndex]);
}
