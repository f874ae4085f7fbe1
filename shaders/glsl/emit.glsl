// Turns a piece of a line on a part into a segment on the page.
#include "mesh.glsl"
#include "sight.glsl"

layout(binding = BIND_SEGMENTS) writeonly buffer SegmentBlock { Segment segments[]; };
// A hash table of ends: each bucket holds the last end put in it, as 2 × segment + end.
layout(binding = BIND_BUCKETS) buffer BucketBlock { uint buckets[]; };

// Segments are dropped only when well hidden, so that a doubtful one does not break its curve.
const float DROP_SLACK = 4.0;

// The cosine from which a face is turned away, whatever its roughness.
const float SURELY_BEHIND = 0.2;

struct Piece {
    // In the part's coordinates, with importance.
    vec4 start, end;
    uvec2 keys;
    // Of the surface that must not hide it; zero for none.
    vec3 normal;
    uint face, flags, curve;
    // Of a cached polyline, in the part's coordinates.
    float curveLength;
};

uint keyOfPoint(uint seed, vec3 position) {
    uvec3 bits = floatBitsToUint(position);
    return hash(hash(hash(seed, bits.x), bits.y), bits.z);
}

// How fast a plane through `clip` nears the eye across the page, in pixels of depth a pixel.
vec2 slopeOf(Instance instance, vec4 clip, vec3 normal) {
    vec3 u = unitOrZero(cross(normal, abs(normal.x) < 0.6 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
    vec4 du = instance.to_clip * vec4(u, 0), dv = instance.to_clip * vec4(cross(normal, u), 0);
    vec3 point = clip.xyz / clip.w;
    vec3 inPixels = vec3(1, 1, 1.0 / depthUnitAt(point.z)) / instance.scale;
    vec3 onPage = cross((du.xyz - point * du.w) * inPixels, (dv.xyz - point * dv.w) * inPixels);
    return -onPage.xy * sign(onPage.z) / max(max(abs(onPage.z), length(onPage.xy) / STEEPEST), 1e-20);
}

// The part of the way from `a` to `b` that lies on the page and beyond the near plane.
vec2 onPage(vec4 a, vec4 b) {
    vec2 size = vec2(frame.size);
    float from[5] = {a.x, a.y, size.x * a.w - a.x, size.y * a.w - a.y, a.w - a.z};
    float to[5] = {b.x, b.y, size.x * b.w - b.x, size.y * b.w - b.y, b.w - b.z};
    vec2 range = vec2(0, 1);
    for (int k = 0; k < 5; k++) {
        float cut = from[k] / (from[k] - to[k]);
        range.x = from[k] < 0.0 ? (to[k] < 0.0 ? 2.0 : max(range.x, cut)) : range.x;
        range.y = to[k] < 0.0 && from[k] >= 0.0 ? min(range.y, cut) : range.y;
    }
    return range;
}

void emit(uint instanceIndex, Instance instance, Piece piece) {
    vec4 a = toClip(instance, piece.start.xyz), b = toClip(instance, piece.end.xyz);
    vec2 range = onPage(a, b);
    if (!(range.x < range.y)) return;
    vec4 first = mix(a, b, range.x), last = mix(a, b, range.y);
    vec3 start = first.xyz / first.w, end = last.xyz / last.w;
    float pixels = distance(start.xy, end.xy);
    if (pixels < frame.least_segment) return;
    vec2 slope = vec2(0);
    bool seen;
    if (has(FEATURES, WITH_DEPTH)) {
        slope = slopeOf(instance, (first + last) / 2.0, piece.normal);
        float steps = ceil(pixels / (2.0 * frame.spacing) + 1e-3);
        for (float k = 0.5;; k++) {
            seen = isSeen(mix(start, end, k / steps), vec2(3, 0), vec2(0, 3), piece.flags, slope, DROP_SLACK);
            if (seen || !(k + 1.0 < steps)) break;
        }
    } else {
        // Only the back of a solid is known to be hidden. Exact visibility follows.
        seen = !(has(instance.flags, INSTANCE_IS_SOLID) && dot(piece.normal, towardsEye(instance, piece.start.xyz)) < -SURELY_BEHIND);
    }
    if (!seen) return;

    uint index = append(QUEUE_SEGMENTS, 1, GROUP, frame.segment_capacity);
    if (index >= frame.segment_capacity) return;
    uvec2 keys = uvec2(hash(instanceIndex, piece.keys.x), hash(instanceIndex, piece.keys.y));
    uvec2 links;
    links.x = atomicExchange(buckets[bucketOf(keys.x)], 2 * index);
    links.y = atomicExchange(buckets[bucketOf(keys.y)], 2 * index + 1);
    vec2 importance = mix(piece.start.ww, piece.end.ww, range);
    uint kind = piece.flags & KIND_BITS;
    if (isCurvatureLine(kind)) importance = vec2(weighted(importance.x, kind, instance), weighted(importance.y, kind, instance));
    segments[index] = Segment(
        vec4(start, importance.x), vec4(end, importance.y), keys, links,
        instanceIndex, piece.face, piece.flags, packHalf2x16(slope),
        piece.curve, piece.curveLength * instance.usual_scale, max(uint(pixels * ARC_SCALE + 0.5), 1),
        hash(min(keys.x, keys.y), max(keys.x, keys.y)));
}
