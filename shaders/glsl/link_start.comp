// The first round of pointer jumping, in which each node's run starts as its own segment.
#include "link.glsl"

const uint round = 0;

Run knownRun(uint node) {
    uint partner = joinedTo(node), length = choicesOf(node / 2).arc;
    return Run(partner != NONE ? partner ^ 1 : ENDED | node, length, node, length);
}

#include "jump.glsl"

void main() { jump(); }
