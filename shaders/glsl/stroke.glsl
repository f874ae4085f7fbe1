// The stroke that a sample lies in: how long it is, and how near its end.
#include "sample.glsl"

// The samples to either side of one that are all read, and the stride beyond them.
const int FINE_STEPS = 5, COARSE_STRIDE = 3;

// How far the values of an array stay up to either side of a sample, in pixels, as far as `most`.
// A stretch that is half faded counts half, so the lengths change smoothly with the camera.
vec2 extentOf(Walk walk, uint array, float most) {
    float own = valueOf(array, walk.index);
    vec2 level = vec2(own), extent = vec2(0);
    // Far from the sample, a coarser walk does as well.
    for (int k = 1, stride = 1; float(k - stride) * frame.spacing < most && max(level.x, level.y) > 0.0; k += stride) {
        vec2 pair = vec2(valueOf(array, along(walk, -k)), valueOf(array, along(walk, k)));
        level = min(level, pair);
        vec2 shares = sharesOfStride(walk, k, stride);
        extent += level * shares * float(stride);
        level *= sign(shares);
        stride = k < FINE_STEPS ? 1 : COARSE_STRIDE;
    }
    return extent * frame.spacing / own;
}

// Shares of the least length that strokes need. An edge is real, and needs little. A contour needs
// less the more it matters: these are for importance 0 and 1.
const float EDGE_LENGTH = 0.25;
const vec2 CONTOUR_LENGTH = vec2(1.0, 0.3);
// The short tangent edges of a rounded corner would be left as ticks beside the one line of a fillet.
const float TANGENT_LENGTH = 1.1;
// A stroke fades in between these shares of the length that it needs.
const float SURELY_SHORT = 0.5, SURELY_LONG = 1.6;
// A tiny loop is a blot, so only this share of its way round counts.
const float LOOP_SHARE = 0.6;

// The length that a stroke needs so as not to read as dirt.
float neededLength(uint flags, float importance) {
    if (has(flags, LINE_HARD)) return frame.least_length * ((flags & KIND_BITS) == TANGENT ? TANGENT_LENGTH : EDGE_LENGTH);
    if (!isCurvatureLine(flags)) return frame.least_length * mix(CONTOUR_LENGTH.x, CONTOUR_LENGTH.y, importance);
    return neededOfCurvature(importance);
}

// 0 for a speck, 1 for a stroke.
float strokeShare(Walk walk, uint flags, vec2 extent, float needed) {
    float length = extent.x + extent.y;
    // A short edge that is whole joins two corners, and they would miss it.
    int steps = walk.before + walk.after;
    bool isWhole = has(flags, LINE_HARD) && (flags & KIND_BITS) != TANGENT && length > float(steps) * frame.spacing - 0.5;
    if (has(flags, LINE_OUTLINE) || isWhole && !walk.isClosed) return 1.0;
    if (walk.isClosed) length = min(length, LOOP_SHARE * float(steps) * frame.spacing);
    return ramp(SURELY_SHORT * needed, SURELY_LONG * needed, length);
}
