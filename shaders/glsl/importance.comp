// The compute twin of importance.frag.
#include "claim.glsl"

layout(local_size_x = GROUP) in;
layout(binding = BIND_IMPORTANCE) buffer ImportanceBlock { uint claims[]; };

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    if (!isClaiming(index)) return;
    Claimant claimant = claimantOf(index);
    uint below = uint(claimant.bearing), above = (below + 1) % DIRECTIONS;
    for (int k = 0; k < 4; k++) {
        ivec2 cell = firstCell(claimant) + ivec2(k & 1, k >> 1);
        uvec2 pair = claimsOn(claimant, cell);
        if (!isOnGrid(cell) || pair.x == 0) continue;
        atomicMax(claims[DIRECTIONS * cellIndex(cell) + below], pair.x);
        atomicMax(claims[DIRECTIONS * cellIndex(cell) + above], pair.y);
    }
}
