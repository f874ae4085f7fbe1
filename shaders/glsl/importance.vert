// A quad round the cells that a sample claims.
#define READ_ONLY
#include "claim.glsl"

layout(location = 0) flat out uint claim;
layout(location = 1) flat out vec4 placeAndAcross;
layout(location = 2) flat out vec2 bearingAndStrength;

void main() {
    gl_Position = vec4(2, 2, 0, 1);
    uint index = candidateSampleAt(gl_InstanceIndex);
    if (!isClaiming(sampleAt(index).claim, valueOf(VALUE_FREE, index))) return;
    Claimant claimant = claimantOf(index);
    vec2 corner = vec2(firstCell(claimant) + 2 * ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1));
    gl_Position = vec4(corner * 2.0 / vec2(frame.importance_size) - 1.0, 0, 1);
    claim = claimant.claim;
    placeAndAcross = vec4(claimant.place, claimant.across);
    bearingAndStrength = vec2(claimant.bearing, claimant.strength);
}
