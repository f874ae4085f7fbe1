// The first round of pointer jumping. Ends that picked each other are joined, and each node's run
// starts as its own segment.
#include "link.glsl"

const uint round = 0;

uint joinedTo(uint node) {
    uint partner = runOf(0, node).next;
    return partner != NONE && runOf(0, partner).next == node ? partner : NONE;
}

Run knownRun(uint node) {
    uint partner = joinedTo(node), length = segmentAt(node / 2).arc;
    return Run(partner != NONE ? partner ^ 1 : ENDED | node, length, node, length);
}

#include "jump.glsl"

void main() {
    uint index = ITEM_INDEX;
    if (index < segmentCount()) segments[index].links = uvec2(joinedTo(2 * index), joinedTo(2 * index + 1));
    jump();
}
