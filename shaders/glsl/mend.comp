// Gives back what suppression took in passing: short gaps, and the last pixels before a junction.
#include "sample.glsl"

layout(local_size_x = GROUP) in;

// Samples. A claim reaches about this far past the end of the line that made it.
const int REGAINED = 2;

void main() {
    if (ITEM_INDEX >= candidateSampleCount()) return;
    uint index = candidateSampleAt(ITEM_INDEX);
    float candidate = valueOf(VALUE_CANDIDATE, index), free = valueOf(VALUE_FREE, index);
    if (free < candidate) {
        Walk walk = walkFrom(index);
        vec2 before = vec2(0), after = vec2(0);
        for (int k = 1; k <= 2 * REGAINED + 1; k++) {
            vec2 near = vec2(k <= REGAINED, 1);
            before = max(before, near * valueOf(VALUE_FREE, along(walk, -k)));
            after = max(after, near * valueOf(VALUE_FREE, along(walk, k)));
        }
        free = max(max(free, min(before.y, after.y)), max(before.x, after.x));
    }
    VALUE(VALUE_MENDED, index) = min(candidate, free);
}
