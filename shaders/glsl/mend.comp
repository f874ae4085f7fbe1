// Gives back what suppression took in passing: short gaps, and the last pixels before a junction.
#include "sample.glsl"

layout(local_size_x = GROUP) in;

// Samples. A claim reaches about this far past the end of the line that made it.
const int REGAINED = 2;

void main() {
    uint index = ITEM_INDEX;
    if (index >= sampleCount()) return;
    float candidate = VALUE(VALUE_CANDIDATE, index), free = VALUE(VALUE_FREE, index);
    if (free < candidate) {
        Walk walk = walkFrom(index);
        vec2 before = vec2(0), after = vec2(0);
        for (int k = 1; k <= 2 * REGAINED + 1; k++) {
            vec2 near = vec2(k <= REGAINED, 1);
            before = max(before, near * VALUE(VALUE_FREE, along(walk, -k)));
            after = max(after, near * VALUE(VALUE_FREE, along(walk, k)));
        }
        free = max(max(free, min(before.y, after.y)), max(before.x, after.x));
    }
    // What passed the threshold is no longer needed, so its array takes the result.
    VALUE(VALUE_PASSED, index) = min(candidate, free);
}
