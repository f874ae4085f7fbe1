// Where a segment lies in its curve, once every walk has ended.
#include "link.glsl"

layout(binding = BIND_CURVES) buffer CurveBlock { Curve curves[]; };

struct Place {
    // The segment that begins the curve.
    uint head;
    // The end of this segment that is nearer to the curve's beginning, and the length up to it.
    uint back, offset;
    // The whole curve's length; on a loop, known to the head alone.
    uint arc;
    bool isClosed;
};

// A frame in which some curve needed a further round is void, and is drawn again.
bool isLinked() { return queues[QUEUE_ROUNDS + queues[QUEUE_ROUNDS].count].groups.x == 0; }

Place placeOf(uint index) {
    uint round = queues[QUEUE_ROUNDS].count, own = choicesOf(index).arc;
    Run first = runOf(round, 2 * index), second = runOf(round, 2 * index + 1);
    if (has(first.next, LOOPED)) {
        uint back = first.least & 1;
        uint length = runOf(round, choicesOf(index).partners.y ^ 1).arcToLeast;
        return Place(first.least / 2, back, (back == 0 ? first.arcToLeast : second.arcToLeast) - own, length, true);
    }
    // Begin at the end with the lesser key, whichever thread came first.
    uvec2 ends = uvec2(first.next, second.next) & NODE_BITS;
    uvec2 keys = uvec2(pick(segmentAt(ends.x / 2).keys, ends.x), pick(segmentAt(ends.y / 2).keys, ends.y));
    if (keys.x == keys.y) keys = uvec2(choicesOf(ends.x / 2).identity, choicesOf(ends.y / 2).identity);
    // A cached line's keys change with every pose, so it keeps its own direction.
    if (isFixed(segmentAt(index).curve) && has(ends.x ^ ends.y, 1)) keys = ends & 1;
    bool isFirst = keys.x < keys.y || keys.x == keys.y && ends.x < ends.y;
    return Place((isFirst ? ends.x : ends.y) / 2, isFirst ? 0 : 1, (isFirst ? first.arc : second.arc) - own, first.arc + second.arc - own, false);
}
