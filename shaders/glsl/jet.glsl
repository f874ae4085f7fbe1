// The smoothed shape at a vertex, as `Jet` in the cache defines it.
#include "mesh.glsl"

layout(binding = BIND_CURVATURE) uniform usamplerBuffer jets;

struct Jet {
    vec3 normal;
    // The mean curvature and the deviator.
    vec3 second;
    // The slope and the skew.
    vec4 third;
};

Jet unpackJet(uint index) {
    uvec4 texel = texelAt(jets, index);
    vec4 halves = vec4(unpackHalf2x16(texel.y), unpackHalf2x16(texel.z));
    vec4 bytes = vec4(ivec4(texel.wwww << uvec4(24, 16, 8, 0)) >> 24);
    return Jet(unpackDirection(texel.x), halves.xyz, bytes * (halves.w * (1.0 / 127.0)));
}

// Each level is measured in its own sigma, so a blend is measured in the sigma between them.
Jet jetOf(Instance instance, uint vertex) {
    Jet fine = unpackJet(instance.first_jets.x + vertex), wide = unpackJet(instance.first_jets.y + vertex);
    float t = instance.blend;
    return Jet(unitOrZero(mix(fine.normal, wide.normal, t)), mix(fine.second, wide.second, t), mix(fine.third, wide.third, t));
}
