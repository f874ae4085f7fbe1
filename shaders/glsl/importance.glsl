// The compute twin of importance.frag. A sample claims as soon as it knows how free it is, which
// spares a pass in each round.
#include "claim.glsl"

layout(binding = BIND_IMPORTANCE) buffer ImportanceBlock { uint claims[]; };
// It is 0 where the rasteriser draws the claims, and where no round follows.
layout(push_constant) uniform ClaimBlock { uint makesClaims; };

void makeClaims(Claimant claimant, float free) {
    if (makesClaims == 0 || !isClaiming(claimant.claim, free)) return;
    claimant.strength = strengthOf(free);
    uint below = uint(claimant.bearing), above = (below + 1) % DIRECTIONS;
    for (int k = 0; k < 4; k++) {
        ivec2 cell = firstCell(claimant) + ivec2(k & 1, k >> 1);
        uvec2 pair = claimsOn(claimant, cell);
        if (!isOnGrid(cell) || pair.x == 0) continue;
        atomicMax(claims[DIRECTIONS * cellIndex(cell) + below], pair.x);
        atomicMax(claims[DIRECTIONS * cellIndex(cell) + above], pair.y);
    }
}
