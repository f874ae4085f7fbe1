// Scan conversion in compute. Edges are planes in clip space (Olano and Greer 1997), so a triangle
// that passes behind the eye needs no clipping.
#include "mesh.glsl"

layout(binding = BIND_DEPTH) buffer DepthBlock { uint depths[]; };
// Instance, face, first row from the top of the face's box, and number of rows.
layout(binding = BIND_BANDS) buffer BandBlock { uvec4 bands[]; };

// The rows of a band that are filled side by side. Its height is a multiple of this.
const uint BAND_ROWS = 8;
// Pixels by which spans overlap, so that rounding opens no crack between triangles.
const float OVERLAP = 1.0 / 256.0;

struct Scan {
    // The pixels that it may cover, `high` excluded. Planes are measured from the centre of `low`.
    ivec2 low, high;
    // Each edge crosses row y at x = `offset + slope * y`, and bounds it on the left or the right.
    vec3 offset, slope;
    bvec3 isLeft;
    vec3 closeness;
    bool facesAway;
    // No row has more pixels.
    float widest;
};

Scan scanOf(Instance instance, uint face) {
    uvec4 corners = faceOf(instance, face);
    vec4 a = toClip(instance, vertexOf(instance, corners.x).position);
    vec4 b = toClip(instance, vertexOf(instance, corners.y).position);
    vec4 c = toClip(instance, vertexOf(instance, corners.z).position);

    vec2 size = vec2(frame.size), low = vec2(0), high = size;
    vec3 beyondNear = vec3(a.w - a.z, b.w - b.z, c.w - c.z);
    float widest = size.x;
    if (min(a.w, min(b.w, c.w)) > 0.0) {
        vec2 pa = a.xy / a.w, pb = b.xy / b.w, pc = c.xy / c.w;
        float height = max(pa.y, max(pb.y, pc.y)) - min(pa.y, min(pb.y, pc.y));
        widest = min(widest, abs(dot(perpendicular(pb - pa), pc - pa)) / max(height, 1e-6) + 1.0);
        low = clamp(ceil(min(pa, min(pb, pc)) - 0.5 - OVERLAP), vec2(0), size);
        high = clamp(floor(max(pa, max(pb, pc)) + 0.5 + OVERLAP), vec2(0), size);
    }
    if (all(lessThan(beyondNear, vec3(0)))) high = low;

    // Measured from nearby, and by differences, a small triangle keeps its precision.
    vec2 origin = low + 0.5;
    vec3 p = vec3(a.xy - origin * a.w, a.w), q = vec3(b.xy - origin * b.w, b.w), r = vec3(c.xy - origin * c.w, c.w);
    vec3 ea = cross(q, r - q), eb = cross(r, p - r), ec = cross(p, q - p);
    vec3 normal = cross(q - p, r - p);
    float volume = dot(p, normal);
    if (volume == 0.0) high = low;

    Scan scan;
    scan.low = ivec2(low);
    scan.high = ivec2(high);
    scan.widest = widest;
    scan.facesAway = (volume > 0.0) != has(instance.flags, INSTANCE_MIRRORED);
    scan.closeness = (a.z * normal + (b.z - a.z) * eb + (c.z - a.z) * ec) / volume;
    vec3 xs = vec3(ea.x, eb.x, ec.x), ys = vec3(ea.y, eb.y, ec.y);
    // A level edge is tilted a hair, so that it too bounds rows from one side.
    xs = mix(xs, 1e-7 * abs(ys) + 1e-30, lessThanEqual(abs(xs), 1e-7 * abs(ys)));
    scan.isLeft = greaterThan(xs * sign(volume), vec3(0));
    scan.slope = -ys / xs;
    vec3 overlap = OVERLAP * (1.0 + abs(scan.slope));
    scan.offset = -vec3(ea.z, eb.z, ec.z) / xs + mix(overlap, -overlap, scan.isLeft);
    return scan;
}

// The first and last pixel of a row, from `scan.low`.
ivec2 spanOf(Scan scan, int row) {
    float width = float(scan.high.x - scan.low.x);
    vec3 crossings = scan.offset + scan.slope * float(row);
    vec3 lefts = mix(vec3(0), crossings, scan.isLeft), rights = mix(crossings, vec3(width), scan.isLeft);
    return ivec2(
        ceil(clamp(max(lefts.x, max(lefts.y, lefts.z)), 0.0, width)),
        floor(clamp(min(rights.x, min(rights.y, rights.z)), -1.0, width - 1.0)));
}

// `pixel` is from `scan.low`.
void drawPixel(Scan scan, ivec2 pixel) {
    float closeness = dot(scan.closeness, vec3(pixel, 1));
    uvec2 at = uvec2(scan.low + pixel);
    // Positive floats are ordered as their bits are.
    atomicMax(depths[at.y * frame.size.x + at.x], closeness > 0.0 && closeness <= 1.0 ? floatBitsToUint(closeness) : 0);
}
