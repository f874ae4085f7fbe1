// The cache's arrays as shaders fetch them. Texel buffers reach past the limit on a storage binding.
#include "queue.glsl"

layout(binding = BIND_VERTICES) uniform usamplerBuffer vertices;
layout(binding = BIND_FACES) uniform usamplerBuffer faces;
layout(binding = BIND_TWINS) uniform usamplerBuffer twins;
layout(binding = BIND_CLUSTERS) uniform usamplerBuffer clusters;
layout(binding = BIND_SALIENCY) uniform usamplerBuffer saliencies;
layout(binding = BIND_COLORS) uniform usamplerBuffer colors;

// A face this near to edge-on counts as turned away, so that rounding draws no diagonal across it.
const float EDGE_ON = 2e-4;
// Lines weaker than this share of the threshold could not survive even beside a strong stretch.
const float LEAST_USEFUL = (1.0 - FADE) * HYSTERESIS;

// Instance, first face, face count, and flags or the kinds to look for: a list for each queue.
uvec4 visibleClusterOf(uint queue, uint index) { return visibleAt(queue * frame.placements + index); }

struct Vertex {
    uint index;
    vec3 position;
    // Not of unit length.
    vec3 normal;
};

// From 0.58 to 1 long, and nearly alike for nearby directions.
vec3 unpackDirection(uint packed) {
    // `unpackSnorm2x16` would divide and clamp.
    vec2 plane = vec2(ivec2(packed << 16, packed) >> 16) * (1.0 / 32767.0);
    float z = 1.0 - abs(plane.x) - abs(plane.y), fold = (abs(z) - z) * 0.5;
    return vec3(plane + mix(vec2(-fold), vec2(fold), lessThan(plane, vec2(0))), z);
}

vec3 unpackNormal(uint packed) { return normalize(unpackDirection(packed)); }

// The corners, then flags in the low half of a word and the material in the high one.
uvec4 faceOf(Instance instance, uint face) { return texelAt(faces, instance.first_face + face); }

Vertex vertexOf(Instance instance, uint index) {
    uvec4 texel = texelAt(vertices, instance.first_vertex + index);
    return Vertex(index, uintBitsToFloat(texel.xyz), unpackDirection(texel.w));
}

float saliencyOf(Instance instance, uint vertex) {
    return uintBitsToFloat(wordAt(saliencies, instance.first_saliency + vertex));
}

bool isPainted(Instance instance) { return has(FEATURES, WITH_PAINT) && instance.first_color != NONE; }

// A factor on importance: painted dark, a place draws more; painted light, less.
float paintOf(Instance instance, uint vertex) {
    if (!isPainted(instance)) return 1.0;
    float grey = dot(unpackUnorm4x8(wordAt(colors, instance.first_color + vertex)).rgb, vec3(1.0 / 3.0));
    return exp2(frame.painted * (2.0 - 4.0 * grey));
}

// A reduced mesh has no colours, and other faces than its part's lines name.
float paintOfFace(Instance instance, uint face) {
    return isPainted(instance) && face != NONE ? paintOf(instance, faceOf(instance, face).x) : 1.0;
}

// Precise, so that triangles which share a vertex agree on it to the bit.
vec4 toClip(Instance instance, vec3 p) {
    mat4 m = instance.to_clip;
    precise vec4 clip = m[0] * p.x + m[1] * p.y + m[2] * p.z + m[3];
    return clip;
}

vec4 toViewport(vec4 clip) { return vec4(clip.xy * 2.0 / vec2(frame.size) - clip.w, clip.zw); }

vec3 towardsEye(Instance instance, vec3 p) { return unitOrZero(instance.eye.xyz - p * instance.eye.w); }
