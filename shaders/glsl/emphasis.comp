// Selection begins here for an exact drawing, whose samples arrive with their visibility.
#include "emphasis.glsl"

layout(local_size_x = GROUP) in;

void main() {
    uint index = ITEM_INDEX;
    if (index >= sampleCount()) return;
    emphasise(index, sampleAt(index).flags, sampleAt(index).normal, sampleAt(index).step);
}
