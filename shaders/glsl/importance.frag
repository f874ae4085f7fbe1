// Writes a sample's claims to the four MAX-blended channels.
#define READ_ONLY
#include "claim.glsl"

layout(location = 0) flat in uint claim;
layout(location = 1) flat in vec4 placeAndAcross;
layout(location = 2) flat in vec2 bearingAndStrength;
layout(location = 0) out vec4 claims;

void main() {
    Claimant claimant = Claimant(claim, placeAndAcross.xy, placeAndAcross.zw, bearingAndStrength.x, bearingAndStrength.y);
    vec2 pair = uintBitsToFloat(claimsOn(claimant, ivec2(gl_FragCoord.xy)));
    uint below = uint(claimant.bearing), above = (below + 1) % DIRECTIONS;
    for (uint k = 0; k < DIRECTIONS; k++) claims[k] = k == below ? pair.x : k == above ? pair.y : 0.0;
}
