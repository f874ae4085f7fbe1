// Each end picks, among the ends with its key, the one that carries it on most straightly.
#include "link.glsl"

layout(local_size_x = GROUP) in;

// Keys are hashes: ends farther apart than this, in pixels, only collide, or were clipped.
const float MOST_GAP = 0.25;
// The cosine of the sharpest turn in a hard line. A sharper corner ends it, and so stays sharp.
const float SHARPEST = 0.3;
// A faceted contour that turns back further than this has reached a cusp.
const float CUSP = -0.5;

// A walk along the ends in a bucket, and the last three that it found with its key.
struct Search {
    uint next, count;
    uvec3 matches;
};

void advance(inout Search search, uint segment, uint key) {
    uint other = search.next;
    if (other == NONE) return;
    bool isMatch = pick(segmentAt(other / 2).keys, other) == key && other / 2 != segment;
    search.matches = isMatch ? uvec3(other, search.matches.xy) : search.matches;
    search.count += uint(isMatch);
    search.next = pick(segmentAt(other / 2).links, other);
}

uint partnerOf(Search search, vec2 point, vec2 outward, uint flags) {
    // Where more meet than this, which three were found would depend on the order of appending.
    if (search.count == 0 || search.count > 3) return NONE;

    uint best = NONE, bestIdentity = 0;
    float straightest = has(flags, LINE_HARD) ? SHARPEST : has(flags, LINE_EXACT) ? CUSP : -2.0;
    for (uvec3 matches = search.matches;; matches = uvec3(matches.yz, NONE)) {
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
        if (matches.y == NONE) break;
    }
    return best;
}

void main() {
    uint index = ITEM_INDEX;
    if (index >= segmentCount()) return;
    Segment own = segmentAt(index);
    // The two ends search in step, so that their reads overlap.
    Search back = Search(bucketAt(bucketOf(own.keys.x)), 0, uvec3(NONE));
    Search on = Search(bucketAt(bucketOf(own.keys.y)), 0, uvec3(NONE));
    for (;;) {
        advance(back, index, own.keys.x);
        advance(on, index, own.keys.y);
        if ((back.next & on.next) == NONE) break;
    }
    vec2 start = own.start.xy, end = own.end.xy;
    vec2 forward = distance(start, end) < MOST_GAP ? vec2(0) : normalize(end - start);
    uvec2 partners = uvec2(partnerOf(back, start, -forward, own.flags), partnerOf(on, end, forward, own.flags));
    runs[choicesIndex(index)] = uvec4(partners, own.arc, own.identity);
}
