layout(set = 0, binding = 0) uniform Camera {
    mat4 viewProjection;
    mat4 lightViewProjection;
    vec3 eye;
    float time;
    vec3 sunDirection;
#ifdef FOG
    float fogDensity;
#endif
} camera;
