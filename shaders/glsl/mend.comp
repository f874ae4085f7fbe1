// Evens out suppression along each line, which the cells of the importance buffers make ragged.
#include "sample.glsl"

layout(local_size_x = GROUP) in;

// In samples: how far a claim reaches past the end of the line that made it, and the longest gap.
const float REGAINED = 1.1;
const int GAP = 4;
// Samples to either side over which a curvature line's share of freedom is averaged, and the factor
// that then lets it run on a little towards the line that suppresses it.
const int WINDOW = 5;
const float RUN_ON = 1.15;

// A curvature line is judged by its length next, so a chance gap in it would lose all of it.
float averagedShare(Walk walk) {
    vec2 sums = vec2(0);
    for (int k = -WINDOW; k <= WINDOW; k++) {
        uint there = along(walk, k);
        sums += float(WINDOW + 1 - abs(k)) * vec2(valueOf(VALUE_FREE, there), valueOf(VALUE_CANDIDATE, there));
    }
    return RUN_ON * sums.x / sums.y;
}

// An edge or a contour gets back short gaps, and its last pixels before a junction.
float regained(Walk walk) {
    vec2 before = vec2(0), after = vec2(0);
    for (int k = 1; k <= GAP; k++) {
        vec2 near = vec2(saturate(REGAINED + 1.0 - float(k)), 1);
        before = max(before, near * valueOf(VALUE_FREE, along(walk, -k)));
        after = max(after, near * valueOf(VALUE_FREE, along(walk, k)));
    }
    return max(min(before.y, after.y), max(before.x, after.x));
}

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    float candidate = valueOf(VALUE_CANDIDATE, index), free = valueOf(VALUE_FREE, index);
    if (isCurvatureLine(sampleAt(index).flags)) free = candidate * averagedShare(walkFrom(index));
    else if (free < candidate) free = max(free, regained(walkFrom(index)));
    VALUE(VALUE_MENDED, index) = min(candidate, free);
}
