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

// The length that a stroke needs so as not to read as dirt. The more it matters, the less.
float neededLength(uint flags, float importance) {
    float share = has(flags, LINE_HARD) ? 0.25 : isCurvatureLine(flags) ? 1.3 - importance : 1.0 - 0.7 * importance;
    return frame.least_length * share;
}

// 0 for a speck, 1 for a stroke.
float strokeShare(Walk walk, uint flags, vec2 extent, float needed) {
    float length = extent.x + extent.y;
    // A short edge that is whole joins two corners, and they would miss it.
    int steps = walk.before + walk.after;
    bool isWhole = has(flags, LINE_HARD) && steps > 1 && length > float(steps) * frame.spacing - 0.5;
    if (has(flags, LINE_OUTLINE) || isWhole && !walk.isClosed) return 1.0;
    // A tiny loop is a blot, though its way round be long enough.
    if (walk.isClosed) length = min(length, 0.6 * float(steps) * frame.spacing);
    return ramp(0.8 * needed, 1.2 * needed, length);
}
