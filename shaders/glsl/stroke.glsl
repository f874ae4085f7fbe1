// The stroke that a sample lies in: how long it is, and how near its end.
#include "sample.glsl"

// How far the values of an array stay up to either side of a sample, in pixels, as far as `most`.
// A stretch that is half faded counts half, so the lengths change smoothly with the camera.
vec2 extentOf(Walk walk, uint array, float most) {
    float own = valueOf(array, walk.index);
    vec2 level = vec2(own), extent = vec2(0);
    for (int k = 1; float(k - 1) * frame.spacing < most && max(level.x, level.y) > 0.0; k++) {
        vec2 pair = vec2(valueOf(array, along(walk, -k)), valueOf(array, along(walk, k)));
        level = min(level, pair * vec2(reaches(walk, -k), reaches(walk, k)));
        extent += level;
    }
    return extent * frame.spacing / own;
}

// Shares of the least length that strokes need. An edge is real, and needs little. The others need
// less the more they matter: these are for importance 0 and 1.
const float EDGE_LENGTH = 0.25;
const vec2 CURVATURE_LENGTH = vec2(1.3, 0.3), CONTOUR_LENGTH = vec2(1.0, 0.3);
// A stroke fades in between these shares of the length that it needs.
const float SURELY_SHORT = 0.8, SURELY_LONG = 1.2;
// A tiny loop is a blot, so only this share of its way round counts.
const float LOOP_SHARE = 0.6;

// The length that a stroke needs so as not to read as dirt.
float neededLength(uint flags, float importance) {
    vec2 shares = has(flags, LINE_HARD) ? vec2(EDGE_LENGTH) : isCurvatureLine(flags) ? CURVATURE_LENGTH : CONTOUR_LENGTH;
    return frame.least_length * mix(shares.x, shares.y, importance);
}

// 0 for a speck, 1 for a stroke.
float strokeShare(Walk walk, uint flags, vec2 extent, float needed) {
    float length = extent.x + extent.y;
    // A short edge that is whole joins two corners, and they would miss it.
    int steps = walk.before + walk.after;
    bool isWhole = has(flags, LINE_HARD) && length > float(steps) * frame.spacing - 0.5;
    if (has(flags, LINE_OUTLINE) || isWhole && !walk.isClosed) return 1.0;
    if (walk.isClosed) length = min(length, LOOP_SHARE * float(steps) * frame.spacing);
    return ramp(SURELY_SHORT * needed, SURELY_LONG * needed, length);
}
