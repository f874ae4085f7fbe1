// Each segment writes the samples of its curve that fall on it.
#include "place.glsl"

layout(local_size_x = GROUP) in;
layout(binding = BIND_SAMPLES) writeonly buffer SampleBlock { Sample samples[]; };

void main() {
    uint index = ITEM_INDEX;
    if (index >= segmentCount() || countOf(QUEUE_SAMPLES, frame.sample_capacity) == 0) return;
    Place place = placeOf(index);
    Curve curve = curveAt(place.head);
    if (curve.steps == 0) return;
    Segment segment = segmentAt(index);
    vec4 from = place.back == 0 ? segment.start : segment.end, to = place.back == 0 ? segment.end : segment.start;

    // Neighbours work out their common bound from the same integers, so they agree on it.
    uvec2 bounds = uvec2(place.offset, place.offset + segment.arc);
    precise vec2 range = vec2(bounds) * (float(curve.steps) / float(curve.arc));
    uvec2 ranks = min(uvec2(ceil(range)), curve.steps);
    if (bounds.y == curve.arc) ranks.y = curve.steps + 1;
    for (uint rank = ranks.x; rank < ranks.y; rank++) {
        uint at = curve.first_sample + rank;
        samples[at].found = mix(from, to, saturate((float(rank) - range.x) / max(range.y - range.x, 1e-6)));
        samples[at].segment = index;
        samples[at].curve = place.head;
        samples[at].before = rank;
        samples[at].after = curve.steps - rank;
        samples[at].flags = segment.flags | (place.isClosed ? LINE_CLOSED : 0);
        samples[at].face = segment.face;
    }
}
