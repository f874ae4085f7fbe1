// The first round of pointer jumping, in which each node's run starts as its own segment.
#include "link.glsl"

const uint round = 0;

// Ends that picked each other are joined.
Known knownRun(uint node, Choices own) {
    uint partner = pick(own.partners, node);
    Choices ahead = choicesOf((partner != NONE ? partner : node) / 2);
    bool isJoined = partner != NONE && pick(ahead.partners, partner) == node;
    return Known(Run(isJoined ? partner ^ 1 : ENDED | node, own.arc, node, own.arc), own.identity, ahead);
}

#include "jump.glsl"

void main() { jump(); }
