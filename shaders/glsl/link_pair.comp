// Each end picks, among the ends with its key, the one that carries it on most straightly.
#include "link.glsl"

layout(local_size_x = GROUP) in;

// Keys are hashes: ends farther apart than this, in pixels, only collide, or were clipped.
const float MOST_GAP = 0.25;
// The cosine of the sharpest turn in a hard line. A sharper corner ends it, and so stays sharp.
const float SHARPEST = 0.3;
// A faceted contour that turns back further than this has reached a cusp.
const float CUSP = -0.5;

uint partnerOf(uint node, uint key, vec2 point, vec2 outward, uint flags) {
    uvec3 matches = uvec3(NONE);
    uint count = 0;
    for (uint other = bucketAt(bucketOf(key)); other != NONE; other = segmentAt(other / 2).links[other & 1]) {
        bool isMatch = segmentAt(other / 2).keys[other & 1] == key && other / 2 != node / 2;
        matches = isMatch ? uvec3(other, matches.xy) : matches;
        count += uint(isMatch);
    }
    // Where more meet than this, which three were found would depend on the order of appending.
    if (count > 3) return NONE;

    uint best = NONE, bestIdentity = 0;
    float straightest = has(flags, LINE_HARD) ? SHARPEST : has(flags, LINE_EXACT) ? CUSP : -2.0;
    for (; matches.x != NONE; matches = uvec3(matches.yz, NONE)) {
        uint other = matches.x, identity = segmentAt(other / 2).identity;
        vec4 ends = vec4(segmentAt(other / 2).start.xy, segmentAt(other / 2).end.xy);
        ends = has(other, 1) ? ends.zwxy : ends;
        vec2 onward = ends.zw - ends.xy;
        float straightness = dot(outward, unitOrZero(onward));
        // A speck of a segment has no direction to judge by.
        if (outward == vec2(0) || dot(onward, onward) < MOST_GAP * MOST_GAP) straightness = 2.0 * SHARPEST;
        bool isBetter = straightness > straightest || straightness == straightest && identity > bestIdentity;
        if (isBetter && distance(point, ends.xy) < MOST_GAP) {
            best = other, bestIdentity = identity, straightest = straightness;
        }
    }
    return best;
}

void main() {
    uint index = ITEM_INDEX;
    if (index >= segmentCount()) return;
    vec2 start = segmentAt(index).start.xy, end = segmentAt(index).end.xy;
    vec2 forward = distance(start, end) < MOST_GAP ? vec2(0) : normalize(end - start);
    for (uint side = 0; side < 2; side++) {
        uint node = 2 * index + side;
        uint partner = partnerOf(node, segmentAt(index).keys[side], side == 0 ? start : end, side == 0 ? -forward : forward, segmentAt(index).flags);
        // Parked in the copy of the runs that the first round reads.
        runs[node].x = partner;
    }
}
