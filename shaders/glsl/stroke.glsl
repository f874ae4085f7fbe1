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

// Shares of the least length that strokes need. An edge is real, and needs little. A contour needs
// less the more it matters: these are for importance 0 and 1.
const float EDGE_LENGTH = 0.25;
const vec2 CONTOUR_LENGTH = vec2(1.0, 0.3);
// A faint curvature line must be long, while a sharp one, such as an eyelid, may be short. These are
// for a line on the threshold, and for one whose importance is `SHARP` above it.
const vec2 CURVATURE_LENGTH = vec2(2.2, 0.6);
const float SHARP = 0.28;
// A stroke fades in between these shares of the length that it needs.
const float SURELY_SHORT = 0.5, SURELY_LONG = 1.6;
// A tiny loop is a blot, so only this share of its way round counts.
const float LOOP_SHARE = 0.6;

// The length that a stroke needs so as not to read as dirt.
float neededLength(uint flags, float importance) {
    if (has(flags, LINE_HARD)) return frame.least_length * EDGE_LENGTH;
    if (!isCurvatureLine(flags)) return frame.least_length * mix(CONTOUR_LENGTH.x, CONTOUR_LENGTH.y, importance);
    float sharpness = ramp(frame.threshold, frame.threshold + SHARP, importance);
    return frame.least_length * CURVATURE_LENGTH.x * pow(CURVATURE_LENGTH.y / CURVATURE_LENGTH.x, sharpness);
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
