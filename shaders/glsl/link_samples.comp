// Each segment writes the samples of its curve that fall on it.
#include "mesh.glsl"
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
    if (ranks.x >= ranks.y) return;

    // Neighbouring segments lie on neighbouring faces, so the mesh is read here and not by samples.
    Instance instance = instanceAt(segment.instance);
    uint corner = has(segment.flags, LINE_HARD) ? 0 : faceOf(instance, segment.face).x;
    uint normal = texelAt(vertices, instance.first_vertex + corner).w;
    vec2 across = perpendicular(unitOrZero(segment.end.xy - segment.start.xy));
    for (uint rank = ranks.x;; rank++) {
        uint at = curve.first_sample + rank;
        samples[at].found = mix(from, to, saturate((float(rank) - range.x) / max(range.y - range.x, 1e-6)));
        samples[at].curve = place.head;
        samples[at].before = rank;
        samples[at].after = curve.steps - rank;
        samples[at].flags = segment.flags | (place.isClosed ? LINE_CLOSED : 0);
        samples[at].face = segment.face;
        if (has(FEATURES, WITH_DEPTH)) {
            samples[at].across = across;
            samples[at].slope = segment.slope;
            samples[at].normal = normal;
        }
        if (rank + 1 == ranks.y) break;
    }
}
