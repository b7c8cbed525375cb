#version 450
layout(location=0) out vec4 c;
const float w[3] = float[](1.0,2.0,3.0);
void main() {
  float s = 0.0;
  for (int i = 0; i <= 3; i++) s += w[i];
  c = vec4(s);
}
