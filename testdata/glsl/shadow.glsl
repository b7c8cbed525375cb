layout(binding = 1) uniform sampler2D shadowMap;

float shadow(vec3 p) {
    if (p.z > 1.0) return 1.0;
    return step(p.z, texture(shadowMap, p.xy).r);
}
